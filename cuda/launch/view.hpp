// The only pointers that kernels are given. An Op makes them, and thereby declares the access.
#pragma once

#include <type_traits>

#include "math/portable.hpp"

namespace zks {

class Op;

// Null by default, and for an empty span. It acts as a T*.
template <class T>
class View {
 public:
  View() = default;

  // What may be written may be read.
  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  ZKS_INLINE View(View<Mutable> writable) : items_(writable.items_) {}

  ZKS_INLINE operator T*() const { return items_; }
  ZKS_INLINE T* operator->() const { return items_; }
  ZKS_INLINE T* get() const { return items_; }

  // The same memory from a byte offset on, as items of another type.
  template <class U>
  auto at(size_t offset = 0) const {
    using Item = std::conditional_t<std::is_const_v<T>, const U, U>;
    return View<Item>(reinterpret_cast<Item*>(reinterpret_cast<uintptr_t>(items_) + offset));
  }

 private:
  friend Op;
  template <class>
  friend class View;

  ZKS_INLINE explicit View(T* items) : items_(items) {}

  T* items_ = nullptr;
};

template <class T>
using ReadView = View<const T>;
template <class T>
using WriteView = View<T>;

}  // namespace zks
