#include "abi/random_calls.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <future>
#include <stdexcept>
#include <thread>

#include "abi/arguments.hpp"

namespace zks::test {
namespace {

using Ids = std::vector<uint64_t>;

constexpr size_t kUsual = Arguments::kUsualBytes;
constexpr size_t kLargest = Arguments::kLargestBytes;

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error(what + "; the last error was: " + zks_last_error());
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALL(function, ...) judge(#function, function(__VA_ARGS__))

class Caller {
 public:
  Caller(const Target& target, std::span<const uint8_t> choices, Tally& tally)
      : target_(target), a_(choices), tally_(tally) {
    require(zks_streams_create(target.backend, target.ordinals, 2, kept_) == ZKS_OK, "no streams");
    baseline_ = bytes_held();
  }

  void run() {
    constexpr void (Caller::* kTopics[])() = {
        &Caller::streams,     &Caller::buffers,    &Caller::events,       &Caller::memory,  &Caller::segments,
        &Caller::collectives, &Caller::own_work,   &Caller::numbers,      &Caller::vectors, &Caller::transforms,
        &Caller::msms,        &Caller::rehearsals, &Caller::sharded_data, &Caller::services, &Caller::polynomials, &Caller::expressions, &Caller::small_msms, &Caller::kzg};
    while (a_.has_more()) (this->*kTopics[a_.streams.empty() ? 0 : a_.below(std::size(kTopics))])();
    clean_up();
    require(bytes_held() == baseline_, "memory leaked");
    check_a_known_answer();
    for (const zks_stream stream : kept_) require(zks_stream_destroy(stream) == ZKS_OK, "a stream was lost");
  }

 private:
  bool judge(const char* name, zks_status status) {
    const bool sabotaged = a_.take_sabotage();
    ++(status == ZKS_OK ? tally_[name].accepted : tally_[name].refused);
    if (status == ZKS_OK) {
      require(!sabotaged, std::string(name) + " accepted an invalid argument");
      return true;
    }
    require(status < ZKS_DEVICE_FAILURE || status == ZKS_INVALID_ELEMENT, std::string(name) + " broke");
    require(std::strlen(zks_last_error()) > 0, std::string(name) + " gave no message");
    return false;
  }

  void keep(Ids& live, uint64_t id, zks_span memory = {}) {
    live.push_back(id);
    a_.issued.push_back(id);
    if (memory.bytes != 0) a_.memory.emplace_back(id, memory);
  }

  void keep_streams(const zks_stream* made, size_t count) {
    for (size_t i = 0; i < count; ++i) keep(a_.streams, made[i].id);
  }

  template <class Handle>
  void destroy(const char* name, Ids& live, zks_status (*function)(Handle)) {
    const auto handle = a_.handle<Handle>(live);
    if (!judge(name, function(handle))) return;
    std::erase(live, handle.id);
    std::erase_if(a_.memory, [&](const auto& entry) { return entry.first == handle.id; });
    a_.stale.push_back(handle.id);
  }

  template <class Handle>
  static void destroy_all(const Ids& live, zks_status (*function)(Handle)) {
    for (const uint64_t id : live) require(function(Handle{id}) == ZKS_OK, "a live handle was refused");
  }

  // Makes one of the calls.
  void any(std::initializer_list<std::function<void()>> calls) { calls.begin()[a_.below(calls.size())](); }

  size_t some_bytes() { return a_.below(4) != 0 ? kLargest : a_.number(); }

  void streams() {
    zks_stream made[3] = {};
    const size_t count = 1 + a_.below(3);
    const auto create = [&] {
      const auto* ordinals =
          a_.list<int32_t>(count, [&] { return a_.below(16) != 0 ? target_.ordinals[a_.below(2)] : -1; });
      if (CALL(zks_streams_create, target_.backend, ordinals, count, made)) keep_streams(made, count);
    };
    if (a_.streams.size() < 2) return create();
    any({[&] {
           if (CALL(zks_stream_share, a_.stream(), made)) keep(a_.streams, made[0].id);
         },
         [&] {
           const zks_streams models = a_.stream_list();
           if (CALL(zks_streams_create_like, models, made)) keep_streams(made, models.count);
         },
         [&] { CALL(zks_host_threads, a_.pointer<size_t>()); }, [&] { CALL(zks_set_peer_use, a_.one_of(3)); },
         [&] { destroy("zks_stream_destroy", a_.streams, zks_stream_destroy); },
         [&] { CALL(zks_gpu_count, a_.pointer<size_t>()); },
         [&] {
           CALL(zks_stream_describe, a_.stream(), a_.pointer<zks_backend>(), a_.pointer<int32_t>(),
                a_.pointer<void*>());
         },
         [&] { CALL(zks_streams_synchronize, a_.stream_list()); },
         [&] { CALL(zks_streams_wait, a_.stream_list(), a_.stream_list()); },
         [&] { CALL(zks_active_count, a_.number(), a_.number(), a_.number(), a_.pointer<size_t>()); },
         [&] { CALL(zks_shard_length, a_.number(), a_.number(), a_.number(), a_.pointer<size_t>()); },
         [&] { CALL(zks_device_describe, a_.stream(), a_.sized<zks_device_properties>()); }});
  }

  void events() {
    const auto event = [&] { return a_.handle<zks_event>(events_); };
    zks_event made{};
    any({[&] {
           if (CALL(zks_event_record, a_.stream(), &made)) keep(events_, made.id);
         },
         [&] { destroy("zks_event_destroy", events_, zks_event_destroy); },
         [&] { CALL(zks_event_is_done, event(), a_.pointer<uint32_t>()); },
         [&] { CALL(zks_event_synchronize, event()); },
         [&] { CALL(zks_event_elapsed_ms, event(), event(), a_.pointer<float>()); },
         [&] { CALL(zks_stream_wait_event, a_.stream(), event()); }});
  }

  void buffers() {
    zks_buffer made{};
    zks_span memory{nullptr, some_bytes(), ZKS_MEMORY_LIBRARY};
    const auto create = [&] {
      if (CALL(zks_buffer_create, a_.stream(), a_.one_of(3), memory.bytes, &made, &memory.address))
        keep(buffers_, made.id, memory);
    };
    any({create, create,
         [&] {
           memory = {a_.below(8) != 0 ? lent_memory() : nullptr, kLargest, ZKS_MEMORY_LIBRARY};
           if (CALL(zks_buffer_pin, a_.stream(), memory.address, memory.bytes, &made)) keep(buffers_, made.id, memory);
         },
         [&] { destroy("zks_buffer_destroy", buffers_, zks_buffer_destroy); },
         [&] { CALL(zks_copy, a_.below(2) == 0 ? a_.stream() : zks_stream{}, a_.span(), a_.span()); },
         [&] { CALL(zks_fill, a_.stream(), a_.span(), a_.below(256)); },
         [&] { CALL(zks_prefetch, a_.stream(), a_.span(), a_.one_of(2)); },
         [&] { CALL(zks_host_access, a_.span(), a_.one_of(2)); },
         [&] {
           if (CALL(zks_make_available, a_.stream(), a_.span(), &made, &memory) && made.id != 0)
             keep(buffers_, made.id, memory);
         },
         [&] { CALL(zks_span_reach, a_.stream(), a_.span(), a_.pointer<zks_reach>()); }});
  }

  void memory() {
    size_t peaks[3] = {};
    const auto end_dry_run = [&] { CALL(zks_dry_run_end, a_.stream_list(), peaks); };
    any({[&] { CALL(zks_memory_describe, a_.stream(), a_.sized<zks_memory_usage>()); },
         [&] { CALL(zks_memory_set_limit, a_.stream(), a_.below(4) != 0 ? SIZE_MAX : a_.below(256) << 10); },
         [&] { CALL(zks_memory_reset_peak, a_.stream()); }, [&] { CALL(zks_memory_trim, a_.stream()); },
         [&] { CALL(zks_set_wiping, a_.one_of(2)); }, [&] { CALL(zks_dry_run_is_active, a_.pointer<uint32_t>()); },
         [&] { judge("zks_dry_run_begin", zks_dry_run_begin()); }, end_dry_run, end_dry_run, end_dry_run});
  }

  void rehearsals() {
    const auto create = [&] {
      const zks_streams models = a_.stream_list();
      zks_stream stand_ins[3] = {};
      zks_rehearsal made{};
      if (!CALL(zks_rehearsal_create, models, stand_ins, &made)) return;
      keep(rehearsals_, made.id);
      // Mostly not, since a list that mixes them with real streams is refused.
      if (a_.below(32) == 0) return keep_streams(stand_ins, models.count);
      for (size_t i = 0; i < models.count; ++i) require(zks_stream_destroy(stand_ins[i]) == ZKS_OK, "no stand-in");
    };
    any({create, [&] { destroy("zks_rehearsal_destroy", rehearsals_, zks_rehearsal_destroy); },
         [&] { CALL(zks_rehearsal_peak, a_.handle<zks_rehearsal>(rehearsals_), a_.stream(), a_.pointer<size_t>()); },
         [&] { CALL(zks_stream_is_rehearsed, a_.stream(), a_.pointer<uint32_t>()); }});
  }

  void segments() {
    const auto segment = [&] { return a_.handle<zks_segment>(segments_); };
    const auto create = [&] {
      const zks_streams members = a_.stream_list();
      const auto* parts = a_.list<zks_segment_part>(3, [&] {
        const bool adopts = target_.adopts_host_memory && a_.below(4) == 0;
        return adopts ? zks_segment_part{kLargest, lent_memory()} : zks_segment_part{some_bytes(), nullptr};
      });
      zks_segment made{};
      zks_span contents{};
      if (!CALL(zks_segment_create, members, parts, &made)) return;
      require(zks_segment_contents(made, 0, &contents) == ZKS_OK, "a new segment has no contents");
      keep(segments_, made.id, contents);
    };
    const void* inside = a_.memory.empty() ? nullptr : a_.memory[a_.below(a_.memory.size())].second.address;
    any({create, [&] { destroy("zks_segment_destroy", segments_, zks_segment_destroy); },
         [&] { CALL(zks_segment_contents, segment(), a_.number(), a_.pointer<zks_span>()); },
         [&] { CALL(zks_segment_allocate, segment(), a_.number(), a_.number(), a_.number(), a_.pointer<void*>()); },
         [&] {
           CALL(zks_segment_resolve, segment(), a_.number(), a_.number(), a_.number(), a_.pointer<void*>(),
                a_.pointer<int32_t>());
         },
         [&] { CALL(zks_segment_locate, segment(), inside, a_.pointer<size_t>(), a_.pointer<size_t>()); }});
  }

  void collectives() {
    const auto list = [&] { return a_.handle<zks_index_list>(lists_); };
    const auto create_list = [&] {
      size_t next = a_.below(8) != 0 ? 0 : a_.number();
      const auto* indexes = a_.list<size_t>(32, [&] { return next++; });
      zks_index_list made{};
      if (CALL(zks_index_list_create, indexes, 32, a_.below(2) == 0 ? 32 : a_.number(), a_.one_of(2), &made))
        keep(lists_, made.id);
    };
    // The usual span then has as many items as a list.
    const size_t item_bytes = a_.below(4) != 0 ? kUsual / 32 : a_.number();
    any({create_list, [&] { destroy("zks_index_list_destroy", lists_, zks_index_list_destroy); },
         [&] { CALL(zks_scatter, a_.spans(), a_.span(), a_.number(), a_.one_of(2)); },
         [&] { CALL(zks_gather, a_.span(), a_.spans(), a_.number(), a_.one_of(2)); },
         [&] { CALL(zks_broadcast, a_.spans(), a_.span()); }, [&] { CALL(zks_all_gather, a_.spans(), a_.spans()); },
         [&] { CALL(zks_all_to_all, a_.spans(), a_.spans()); },
         [&] { CALL(zks_scatter_indexed, a_.spans(), a_.span(), item_bytes, list()); },
         [&] { CALL(zks_gather_indexed, a_.span(), a_.spans(), item_bytes, list()); }});
  }

  void own_work() {
    const auto vector = [&] { return a_.handle<zks_append_vector>(append_vectors_); };
    any({[&] {
           const auto* accesses = a_.list<zks_access>(2, [&] { return zks_access{a_.span(), a_.one_of(2)}; });
           zks_work made{};
           // Ended before anything else, since the work keeps its memory alive.
           if (CALL(zks_work_begin, a_.stream(), accesses, 2, &made))
             require(CALL(zks_work_end, made), "work did not end");
         },
         [&] { CALL(zks_work_end, a_.handle<zks_work>({})); },
         [&] {
           zks_append_vector made{};
           zks_span whole{};
           if (CALL(zks_append_vector_create, a_.stream(), a_.number(), a_.below(64), &made,
                    a_.pointer<zks_append_view>(), &whole))
             keep(append_vectors_, made.id, whole);
         },
         [&] { destroy("zks_append_vector_destroy", append_vectors_, zks_append_vector_destroy); },
         [&] { CALL(zks_append_vector_clear, vector()); },
         [&] { CALL(zks_append_vector_length, vector(), a_.one_of(3), a_.pointer<size_t>(), a_.pointer<size_t>()); }});
  }

  void numbers() {
    const size_t size = a_.below(2) == 0 ? 64 * a_.below(4) : a_.below(256);
    const auto host = [&] { return a_.below(32) != 0 ? a_.host() : nullptr; };
    const auto encoding = [&] {
      return a_.sized(zks_point_encoding{
          .group = a_.group(), .format = a_.one_of(3), .compression = a_.one_of(2), .check = a_.one_of(2)});
    };
    any({[&] { CALL(zks_elements_from_bytes, a_.field(), a_.one_of(2), host(), host(), size); },
         [&] { CALL(zks_elements_to_bytes, a_.field(), a_.one_of(2), host(), host(), size); },
         [&] { CALL(zks_points_from_bytes, a_.group(), a_.one_of(2), a_.one_of(2), host(), host(), size); },
         [&] { CALL(zks_points_to_bytes, a_.group(), a_.one_of(2), host(), host(), size); },
         [&] { CALL(zks_point_encoded_size, encoding(), a_.pointer<size_t>()); },
         [&] { CALL(zks_points_decode, encoding(), host(), size, host(), size >> a_.below(2)); },
         [&] { CALL(zks_points_encode, encoding(), host(), size >> a_.below(2), host(), size); },
         [&] { CALL(zks_element_from_u64, a_.field(), a_.number(), a_.pointer<zks_element>()); },
         [&] { CALL(zks_element_compute, a_.field(), a_.one_of(3), host(), host(), host(), size / 2); },
         [&] { CALL(zks_element_inverse, a_.field(), host(), host(), size / 2); },
         [&] { CALL(zks_element_pow, a_.field(), host(), host(), size / 2, a_.pointer<uint64_t>(a_.number()), 1); },
         [&] { CALL(zks_point_add, a_.group(), host(), host(), host(), size); },
         [&] { CALL(zks_point_negate, a_.group(), host(), host(), size); },
         [&] { CALL(zks_point_mul, a_.group(), host(), host(), size, a_.element(), a_.one_of(2)); },
         [&] { CALL(zks_field_generator, a_.field(), a_.pointer<zks_element>()); },
         [&] { CALL(zks_group_generator, a_.group(), host(), size); }});
  }

  void vectors() {
    const auto value = [&] { return a_.below(2) == 0 ? zks_span{a_.host(), 32, ZKS_MEMORY_HOST} : a_.span(); };
    const zks_element factor{{a_.number()}};
    any({[&] {
           CALL(zks_vec_map, a_.stream(), a_.field(), a_.one_of(7), a_.span(), a_.spans(),
                a_.below(8) != 0 ? &factor : nullptr);
         },
         [&] {
           CALL(zks_vec_mul_by_powers, a_.stream(), a_.field(), a_.span(), a_.span(), a_.element(), a_.element(),
                a_.one_of(2));
         },
         [&] {
           const zks_mixed_product product{
               .field = a_.field(), .output = a_.library_span(), .extension = value(), .base = a_.library_span()};
           CALL(zks_vec_mul_mixed, a_.stream(), a_.sized(product));
         },
         [&] { CALL(zks_vec_batch_inverse, a_.stream(), a_.field(), a_.span(), a_.span()); },
         [&] { CALL(zks_vec_bit_reverse, a_.stream(), a_.field(), a_.span(), a_.span(), a_.number()); },
         [&] { CALL(zks_vec_transpose, a_.stream(), a_.field(), a_.span(), a_.span(), a_.number()); },
         [&] { CALL(zks_vec_evaluate, a_.stream(), a_.field(), value(), a_.span(), a_.element()); },
         [&] {
           CALL(zks_vec_divide_by_linear, a_.stream(), a_.field(), a_.span(), value(), a_.span(), a_.element());
         }});
  }

  // Usually one that fits the usual span.
  const zks_ntt_plan* plan() {
    zks_ntt_plan plan{.struct_size = sizeof(plan)};
    const uint32_t log_size = a_.below(2) == 0 ? 5 : a_.below(7);
    require(zks_ntt_plan_init(ZKS_FIELD_BN254, log_size, &plan) == ZKS_OK, "no plan");
    plan.field = a_.field();
    plan.coefficient_order = a_.one_of(2);
    plan.evaluation_order = a_.one_of(2);
    plan.major = a_.one_of(2);
    plan.columns = a_.below(4) != 0 ? kUsual / 32 >> log_size : a_.number();
    if (a_.below(8) == 0) plan.input_stride = a_.number();
    if (a_.below(8) == 0) plan.output_stride = a_.number();
    if (a_.below(8) == 0) plan.shift = {{a_.number()}};
    if (a_.below(32) == 0) plan.log_size = a_.number();
    return a_.sized(plan);
  }

  void transforms() {
    any({[&] { CALL(zks_ntt_plan_init, a_.field(), a_.number(), a_.sized<zks_ntt_plan>()); },
         [&] { CALL(zks_ntt_plan_check, plan()); },
         [&] { CALL(zks_ntt, a_.stream_list(), plan(), a_.one_of(2), a_.span(), a_.span()); },
         [&] {
           CALL(zks_lde, a_.stream_list(), plan(), a_.below(2) * a_.number(), a_.one_of(2), a_.span(), a_.span());
         },
         [&] { CALL(zks_ntt_columns, plan(), a_.one_of(2), a_.spans()); },
         [&] { CALL(zks_ntt_sharded, plan(), a_.one_of(2), a_.one_of(2), a_.spans()); },
         [&] { CALL(zks_ntt_step_count, plan(), a_.one_of(2), a_.one_of(2), a_.number(), a_.pointer<size_t>()); },
         [&] {
           CALL(zks_ntt_step, a_.stream(), plan(), a_.one_of(2), a_.one_of(2), a_.below(8) / 7,
                a_.below(4) != 0 ? 1 : a_.number(), a_.below(2) * a_.below(5), a_.library_span(), a_.library_span());
         }});
  }

  // Usually one column, so that the lengths of the other arguments tend to fit.
  zks_poly_columns columns() {
    const size_t count = 1 + a_.below(8) / 7;
    const auto matrix = [&] {
      return zks_poly_matrix{.parts = parts(),
                             .width = a_.below(4) != 0 ? 1 : a_.number(),
                             .height = a_.below(8) != 0 ? 0 : a_.number(),
                             .major = a_.one_of(2),
                             .split = a_.one_of(2)};
    };
    return {a_.list<zks_poly_matrix>(count, matrix), count};
  }

  zks_spans parts() {
    if (a_.below(4) == 0) return a_.spans();
    return {a_.list<zks_span>(1, [&] { return a_.library_span(); }), 1};
  }

  void polynomials() {
    const zks_field field = a_.field();
    const auto column_field = [&] { return a_.below(8) != 0 ? field : a_.field(); };
    const auto few = [&] { return a_.below(8) != 0 ? zks_span{a_.host(), 32, ZKS_MEMORY_HOST} : a_.span(); };
    const auto few_or_none = [&] { return a_.below(2) == 0 ? few() : zks_span{}; };
    const auto columns_or_none = [&] { return a_.below(2) == 0 ? columns() : zks_poly_columns{}; };
    const auto parts_or_none = [&] { return a_.below(2) == 0 ? parts() : zks_spans{}; };
    // A null domain is valid, so these are never null.
    zks_ntt_plan coset{.struct_size = sizeof(coset)};
    require(zks_ntt_plan_init(ZKS_FIELD_BN254, a_.below(4) != 0 ? 5 : a_.below(7), &coset) == ZKS_OK, "no plan");
    coset.shift = {{a_.number()}};
    coset.evaluation_order = a_.below(3);
    const zks_ntt_plan* domain = a_.below(2) == 0 ? &coset : nullptr;
    any({[&] {
           CALL(zks_poly_scan, a_.sized(zks_poly_scan_request{.field = field,
                                                              .op = a_.one_of(2),
                                                              .prefix = a_.one_of(2),
                                                              .output = columns(),
                                                              .totals = few_or_none(),
                                                              .input = columns_or_none(),
                                                              .starts = few_or_none()}));
         },
         [&] {
           CALL(zks_poly_evaluate, a_.sized(zks_poly_evaluation{.field = field,
                                                                .column_field = column_field(),
                                                                .values = few(),
                                                                .columns = columns(),
                                                                .points = few(),
                                                                .domain = domain}));
         },
         [&] {
           CALL(zks_poly_combine, a_.sized(zks_poly_combination{.field = field,
                                                                .column_field = column_field(),
                                                                .weighting = a_.one_of(2),
                                                                .update = a_.one_of(2),
                                                                .output = parts(),
                                                                .columns = columns(),
                                                                .weights = few()}));
         },
         [&] {
           CALL(zks_poly_divide_by_linear, a_.sized(zks_poly_linear_division{.field = field,
                                                                             .column_field = column_field(),
                                                                             .quotients = columns(),
                                                                             .remainders = few_or_none(),
                                                                             .dividends = columns_or_none(),
                                                                             .points = few()}));
         },
         [&] {
           CALL(zks_poly_divide_by_vanishing, a_.sized(zks_poly_vanishing_division{.field = field,
                                                                                   .columns = columns(),
                                                                                   .remainders = few_or_none(),
                                                                                   .degree = a_.number(),
                                                                                   .constant = few(),
                                                                                   .domain = domain}));
         },
         [&] {
           CALL(zks_poly_sort,
                a_.sized(zks_poly_sort_request{
                    .field = field, .output = parts(), .multiplicities = parts_or_none(), .input = parts_or_none()}));
         },
         [&] {
           CALL(zks_poly_count, a_.sized(zks_poly_count_request{.field = field,
                                                                .multiplicities = parts(),
                                                                .missing = few_or_none(),
                                                                .table = parts(),
                                                                .values = columns()}));
         }});
  }

  const zks_msm_request* request() {
    zks_msm_request request{.group = a_.group(), .form = a_.one_of(2), .scalars = a_.spans()};
    request.batch = a_.below(4) != 0 ? 2 : a_.number();
    request.scratch_limit = a_.below(8) != 0 ? 0 : a_.number();
    request.sharing = a_.one_of(2);
    if (a_.below(2) == 0) {
      request.points = a_.span();
    } else {
      request.bases = a_.handle<zks_bases>(bases_);
      request.first = a_.below(4) != 0 ? 0 : a_.number();
      request.length = a_.below(4) != 0 ? kUsual / 64 : a_.number();
    }
    return a_.sized(request);
  }

  void msms() {
    const auto pending = [&] { return a_.handle<zks_pending>(pending_); };
    const size_t size = a_.below(4) != 0 ? 128 : a_.below(256);
    const auto create_bases = [&] {
      zks_bases_options options{.table_bytes = a_.below(2) * kLargest, .placement = a_.one_of(5)};
      if (a_.below(4) == 0) options.stride = a_.below(2) == 0 ? 128 : a_.number();
      if (a_.below(4) == 0) options.infinity_offset = a_.below(2) == 0 ? 100 : a_.number();
      // Null options are valid, so these are never null.
      options.struct_size = a_.below(32) != 0 ? sizeof(options) : 0;
      zks_bases made{};
      if (CALL(zks_bases_create, a_.stream_list(), a_.group(), a_.span(), &options, &made)) keep(bases_, made.id);
    };
    any({create_bases, [&] { destroy("zks_bases_destroy", bases_, zks_bases_destroy); },
         [&] { CALL(zks_bases_validate, a_.handle<zks_bases>(bases_)); },
         [&] { CALL(zks_msm, a_.stream_list(), request(), a_.host(), size); },
         [&] {
           zks_pending made{};
           if (CALL(zks_msm_start, a_.stream_list(), request(), &made)) keep(pending_, made.id);
         },
         [&] {
           zks_pending made{};
           if (CALL(zks_msm_start_sharded, a_.stream_list(), request(), temporary_runs(a_.number()), &made))
             keep(pending_, made.id);
         },
         [&] {
           size_t runs[3] = {};
           CALL(zks_bases_runs, a_.handle<zks_bases>(bases_), runs, 1 + a_.below(3));
         },
         [&] { CALL(zks_pending_is_done, pending(), a_.pointer<uint32_t>()); },
         [&] { CALL(zks_pending_wait, pending(), a_.host(), size); },
         [&] { destroy("zks_pending_destroy", pending_, zks_pending_destroy); },
         [&] {
           CALL(zks_fixed_base, a_.stream(), a_.group(), a_.span(), a_.host(), size / 2,
                {a_.host(), kUsual / 2, ZKS_MEMORY_HOST}, a_.one_of(2));
         }});
  }

  // One or two shards, and now and then runs, which mostly fit them.
  zks_sharded sharded() {
    const zks_spans shards = a_.spans();
    const size_t run = a_.below(4) != 0 ? 32 : a_.number();
    return {shards, a_.below(4) == 0 ? temporary_runs(run) : nullptr};
  }

  const size_t* temporary_runs(size_t run) {
    std::ranges::fill(runs_, run);
    return runs_;
  }

  // Usually the shape of the usual span.
  const zks_matrix* matrix() {
    const auto whole = [&] { return zks_spans{a_.list<zks_span>(1, [&] { return a_.library_span(); }), 1}; };
    zks_matrix matrix{.shards = a_.below(8) != 0 ? whole() : a_.spans(), .rows = 32, .columns = 1, .element_bytes = 32};
    matrix.major = a_.one_of(2);
    matrix.split = a_.one_of(2);
    if (a_.below(8) == 0) matrix.rows = a_.number();
    if (a_.below(8) == 0) matrix.columns = a_.number();
    if (a_.below(8) == 0) matrix.element_bytes = a_.number();
    return a_.sized(matrix);
  }

  // A member that the operation ignores may be anything, so only those that it uses are made.
  const zks_sharded_request* sharded_request() {
    struct Use {
      zks_sharded_op op;
      size_t inputs;
      size_t constants;
      bool has_output;
      bool has_value;
    };
    constexpr Use kUses[] = {{ZKS_VEC_ADD, 2, 0, true, false},
                             {ZKS_VEC_MUL_SUB_SCALE, 3, 1, true, false},
                             {ZKS_SHARDED_MUL_MIXED, 2, 0, true, false},
                             {ZKS_SHARDED_SCALE_BASE, 1, 1, true, false},
                             {ZKS_SHARDED_MUL_BY_POWERS, 1, 2, true, false},
                             {ZKS_SHARDED_BATCH_INVERSE, 1, 0, true, false},
                             {ZKS_SHARDED_BIT_REVERSE, 1, 0, true, false},
                             {ZKS_SHARDED_SUM, 1, 0, false, true},
                             {ZKS_SHARDED_DOT, 2, 0, false, true},
                             {ZKS_SHARDED_EVALUATE, 1, 1, false, true},
                             {ZKS_SHARDED_DIVIDE_BY_LINEAR, 1, 1, true, true},
                             {ZKS_SHARDED_MUL_MIXED - 1, 0, 0, false, false}};
    const Use use = kUses[a_.below(std::size(kUses))];
    zks_sharded_request request{.field = a_.field(), .op = use.op, .width = a_.number()};
    request.order = a_.below(2);
    request.constants = {a_.host(), 32 * use.constants, ZKS_MEMORY_HOST};
    const zks_sharded usual = sharded();
    for (size_t i = 0; i < use.inputs; ++i) request.inputs[i] = i == 0 || a_.below(4) != 0 ? usual : sharded();
    if (use.has_output) request.output = a_.below(4) != 0 ? usual : sharded();
    if (use.has_value) request.value = a_.below(4) != 0 ? zks_span{a_.host(), 32, ZKS_MEMORY_HOST} : a_.span();
    return a_.sized(request);
  }

  void sharded_data() {
    const auto compute = [&] { CALL(zks_sharded_compute, sharded_request()); };
    any({compute, compute, compute, [&] { CALL(zks_redistribute, sharded(), sharded()); },
         [&] {
           const auto* blocks = a_.list<size_t>(4, [&] { return a_.below(2) == 0 ? kUsual : a_.number(); });
           CALL(zks_all_to_all_uneven, a_.spans(), a_.spans(), blocks);
         },
         [&] { CALL(zks_reduce_scatter, a_.field(), a_.spans(), a_.spans()); },
         [&] { CALL(zks_all_reduce, a_.field(), a_.spans(), a_.spans()); },
         [&] { CALL(zks_matrix_copy, matrix(), matrix()); },
         [&] { CALL(zks_matrix_fetch_neighbours, a_.spans(), matrix(), a_.one_of(2)); },
         [&] { CALL(zks_matrix_ntt, plan(), a_.one_of(2), matrix()); },
         [&] { CALL(zks_matrix_lde, plan(), a_.below(4) / 3 * a_.number(), a_.one_of(2), matrix(), matrix()); }});
  }

  // Makes a call that takes a callback, and waits for that if the call succeeds. The work should be done by then, since
  // the strict driver runs it only while the host waits or asks.
  void with_callback(const std::function<bool(zks_callback, void*)>& request) {
    const auto called = std::make_shared<std::promise<void>>();
    auto* context = new std::shared_ptr(called);
    const zks_callback fulfil = [](void* given) {
      const std::unique_ptr<std::shared_ptr<std::promise<void>>> own(static_cast<decltype(context)>(given));
      (*own)->set_value();
    };
    if (request(a_.below(16) != 0 ? fulfil : nullptr, context)) return called->get_future().get();
    delete context;
  }

  void services() {
    zks_stream streams[3] = {};
    zks_pending pending{};
    any({[&] {
           const zks_streams models = a_.stream_list();
           if (CALL(zks_streams_create_with_priority, models, a_.one_of(2), streams))
             keep_streams(streams, models.count);
         },
         [&] {
           if (CALL(zks_buffer_home, a_.handle<zks_buffer>(buffers_), streams)) keep_streams(streams, 1);
         },
         [&] {
           if (CALL(zks_download_start, a_.span(), &pending)) keep(pending_, pending.id);
         },
         [&] {
           const auto event = a_.handle<zks_event>(events_);
           zks_event_synchronize(event);
           with_callback(
               [&](zks_callback function, void* context) { return CALL(zks_event_notify, event, function, context); });
         },
         [&] {
           pending = a_.handle<zks_pending>(pending_);
           for (uint32_t done = 0; zks_pending_is_done(pending, &done) == ZKS_OK && done == 0;)
             std::this_thread::yield();
           with_callback([&](zks_callback function, void* context) {
             return CALL(zks_pending_notify, pending, function, context);
           });
         }});
  }

  // Of two columns, the point and a challenge. Now and then it has a cycle, or names what does not exist.
  const zks_graph* graph() {
    constexpr uint32_t kNodes = 6;
    uint32_t next = 0;
    const auto node = [&] {
      const uint32_t id = next++;
      const auto operand = [&] { return static_cast<uint32_t>(a_.below(32) != 0 ? a_.below(id) : a_.number()); };
      if (id >= 2)
        return zks_node{static_cast<zks_node_kind>(ZKS_NODE_NEGATE + a_.below(64) % 5 + a_.below(64) / 63),
                        {operand(), operand(), operand()}};
      const auto rare = [&] { return static_cast<uint32_t>(a_.below(8) == 0 ? a_.number() : 0); };
      return zks_node{
          a_.below(4) != 0 ? 0 : static_cast<zks_node_kind>(a_.below(4)), {}, rare(), static_cast<int32_t>(rare())};
    };
    return a_.sized(zks_graph{.field = a_.field(),
                              .nodes = a_.list<zks_node>(kNodes, node),
                              .node_count = kNodes,
                              .constants = {a_.host(), 32, ZKS_MEMORY_HOST},
                              .outputs = a_.list<uint32_t>(1, [&] { return a_.below(kNodes + 1); }),
                              .output_count = 1});
  }

  void expressions() {
    const auto expression = [&] { return a_.handle<zks_expression>(expressions_); };
    const auto parts = [&](size_t halvings) {
      const auto shortened = [&] {
        zks_span span = a_.library_span();
        // Anything else may be invalid on purpose, and must stay so.
        if (span.bytes == kUsual) span.bytes >>= halvings;
        return span;
      };
      return a_.below(8) != 0 ? zks_spans{a_.list<zks_span>(1, shortened), 1} : a_.spans();
    };
    const auto field = [&] { return a_.below(4) != 0 ? zks_field{ZKS_FIELD_BN254} : a_.field(); };
    const auto matrix = [&](size_t halvings) {
      return zks_poly_matrix{.parts = parts(halvings),
                             .width = a_.below(8) != 0 ? 1 : a_.number(),
                             .height = a_.below(8) != 0 ? 0 : a_.number(),
                             .major = a_.one_of(2),
                             .split = a_.one_of(2)};
    };
    const auto columns = [&](size_t halvings) {
      return zks_poly_columns{a_.list<zks_poly_matrix>(1, [&] { return matrix(halvings); }), 1};
    };
    const auto matrices = [&] {
      const auto typed = [&] { return zks_typed_matrix{matrix(0), field(), a_.below(4) != 0 ? 0 : a_.one_of(2)}; };
      return zks_typed_columns{a_.list<zks_typed_matrix>(1, typed), 1};
    };
    const auto elements = [&](size_t count) {
      return a_.below(4) != 0 ? zks_span{a_.host(), 32 * count, ZKS_MEMORY_HOST} : a_.span();
    };
    const auto create = [&] {
      zks_expression made{};
      if (CALL(zks_expression_create, graph(), &made, a_.pointer<uint32_t>())) keep(expressions_, made.id);
    };
    const auto evaluate = [&] {
      zks_expression_request request{.outputs = matrices(), .inputs = matrices(), .challenges = elements(2)};
      request.rotation_step = a_.number();
      request.order = a_.one_of(2);
      zks_ntt_plan domain{.struct_size = sizeof(domain)};
      require(zks_ntt_plan_init(ZKS_FIELD_BN254, 5, &domain) == ZKS_OK, "no plan");
      if (a_.below(8) == 0) domain.log_size = a_.number();
      if (a_.below(4) != 0) request.domain = &domain;
      CALL(zks_expression_evaluate, expression(), a_.sized(request));
    };
    any({create, create, [&] { destroy("zks_expression_destroy", expressions_, zks_expression_destroy); }, evaluate,
         evaluate,
         [&] {
           CALL(zks_multilinear_eq,
                a_.sized(zks_eq_request{
                    .field = a_.field(), .first = a_.one_of(2), .table = parts(0), .point = elements(5)}));
         },
         [&] {
           CALL(zks_multilinear_bind, a_.sized(zks_bind_request{.field = field(),
                                                                .column_field = field(),
                                                                .output = columns(1),
                                                                .input = columns(0),
                                                                .value = elements(1),
                                                                .first = a_.one_of(2)}));
         },
         [&] {
           CALL(zks_sumcheck_round, expression(),
                a_.sized(zks_sumcheck_request{
                    .sums = elements(3), .tables = matrices(), .challenges = elements(2), .first = a_.one_of(2)}));
         }});
  }

  // The usual span of points has half as many items as that of scalars.
  void small_msms() {
    const auto create = [&] {
      zks_multiples made{};
      const size_t bytes = a_.below(4) != 0 ? kLargest : a_.below(256);
      if (CALL(zks_multiples_create, a_.stream_list(), a_.group(), a_.span(), bytes, &made)) keep(multiples_, made.id);
    };
    const auto multiply = [&] {
      zks_small_msm_request request{.group = a_.group(), .form = a_.one_of(2), .scalars = a_.spans()};
      request.results = a_.below(2) == 0 ? zks_span{a_.host(), 128, ZKS_MEMORY_HOST} : a_.span();
      request.sharing = a_.one_of(2);
      if (a_.below(2) == 0) request.points = a_.span();
      if (request.points.bytes == 0) request.multiples = a_.handle<zks_multiples>(multiples_);
      request.length_count = 2 * a_.below(2);
      request.lengths = a_.list<size_t>(request.length_count, [&] { return a_.below(4) != 0 ? 16 : a_.number(); });
      CALL(zks_small_msms, a_.stream_list(), a_.sized(request));
    };
    const auto transform = [&] {
      zks_ntt_plan plan{.struct_size = sizeof(plan)};
      require(zks_ntt_plan_init(ZKS_FIELD_BN254, 1, &plan) == ZKS_OK, "no plan");
      plan.evaluation_order = a_.one_of(2);
      plan.major = a_.one_of(2);
      plan.columns = a_.below(4) != 0 ? kUsual / 128 : a_.number();
      if (a_.below(8) == 0) plan.input_stride = plan.output_stride = a_.number();
      const zks_point_ntt_request request{
          .group = a_.group(), .direction = a_.one_of(2), .plan = a_.sized(plan), .points = a_.spans()};
      CALL(zks_point_ntt, a_.stream_list(), a_.sized(request));
    };
    any({create, multiply, transform, [&] { destroy("zks_multiples_destroy", multiples_, zks_multiples_destroy); }});
  }

  // Usually for one blob of two elements, in cells of one.
  void kzg() {
    const auto key = [&] { return a_.handle<zks_kzg_key>(kzg_keys_); };
    const auto of = [&](size_t bytes) { return a_.below(8) != 0 ? zks_span{a_.host(), bytes, ZKS_MEMORY_HOST} : a_.span(); };
    const auto numbers = [&](size_t count, size_t first) {
      return a_.list<size_t>(count, [&] { return a_.below(8) != 0 ? first++ : a_.number(); });
    };
    const auto create = [&] {
      const zks_kzg_setup setup{.group = a_.group(),
                                .basis = a_.one_of(2),
                                .points = of(128),
                                .cell_length = a_.below(8) != 0 ? a_.below(2) : a_.number(),
                                .table_bytes = a_.below(8) != 0 ? kUsual : a_.below(256)};
      zks_kzg_key made{};
      if (CALL(zks_kzg_key_create, a_.stream_list(), a_.sized(setup), &made)) keep(kzg_keys_, made.id);
    };
    any({create, create, [&] { destroy("zks_kzg_key_destroy", kzg_keys_, zks_kzg_key_destroy); },
         [&] { CALL(zks_kzg_commit, a_.stream_list(), a_.sized(zks_kzg_commit_request{0, key(), of(64), of(64)})); },
         [&] {
           CALL(zks_kzg_open, a_.stream_list(), a_.sized(zks_kzg_open_request{0, key(), of(64), of(32), of(64), of(32)}));
         },
         [&] {
           CALL(zks_kzg_cells, a_.stream_list(),
                a_.sized(zks_kzg_cells_request{0, key(), of(128), of(256 * a_.below(2)), of(64)}));
         },
         [&] {
           CALL(zks_kzg_recover, a_.stream_list(),
                a_.sized(zks_kzg_recover_request{0, key(), of(128), of(256), of(64), numbers(2, 1), 2, numbers(1, 2), 1}));
         }});
  }

  // Memory for the library to pin or adopt, which it may have already.
  void* lent_memory() { return lent_[a_.below(std::size(lent_))]; }

  void clean_up() {
    size_t peak = 0;
    zks_dry_run_end({kept_, 1}, &peak);
    require(zks_set_wiping(ZKS_WIPING_OFF) == ZKS_OK, "wiping stayed on");
    require(zks_set_peer_use(ZKS_PEERS_DEFAULT) == ZKS_OK, "peers stayed off");
    destroy_all(rehearsals_, zks_rehearsal_destroy);
    destroy_all(a_.streams, zks_stream_destroy);
    destroy_all(events_, zks_event_destroy);
    destroy_all(buffers_, zks_buffer_destroy);
    destroy_all(segments_, zks_segment_destroy);
    destroy_all(expressions_, zks_expression_destroy);
    destroy_all(lists_, zks_index_list_destroy);
    destroy_all(append_vectors_, zks_append_vector_destroy);
    destroy_all(bases_, zks_bases_destroy);
    destroy_all(pending_, zks_pending_destroy);
    destroy_all(multiples_, zks_multiples_destroy);
    destroy_all(kzg_keys_, zks_kzg_key_destroy);
    for (const zks_stream stream : kept_) require(zks_memory_set_limit(stream, SIZE_MAX) == ZKS_OK, "the limit stayed");
  }

  size_t bytes_held() {
    size_t bytes = 0;
    for (const zks_stream stream : kept_) {
      zks_memory_usage usage{.struct_size = sizeof(usage)};
      require(zks_memory_trim(stream) == ZKS_OK && zks_memory_describe(stream, &usage) == ZKS_OK, "no usage");
      bytes += usage.used;
    }
    return bytes;
  }

  // 3 + x at 1 and -1.
  void check_a_known_answer() {
    zks_element values[2];
    zks_element expected[2];
    zks_ntt_plan plan{.struct_size = sizeof(plan)};
    const zks_span span{values, sizeof(values), ZKS_MEMORY_HOST};
    const zks_status status =
        zks_element_from_u64(ZKS_FIELD_BN254, 3, values) | zks_element_from_u64(ZKS_FIELD_BN254, 1, values + 1) |
        zks_element_from_u64(ZKS_FIELD_BN254, 4, expected) | zks_element_from_u64(ZKS_FIELD_BN254, 2, expected + 1) |
        zks_ntt_plan_init(ZKS_FIELD_BN254, 1, &plan);
    require(status == ZKS_OK && zks_ntt({kept_, 2}, &plan, ZKS_DIRECTION_FORWARD, span, span) == ZKS_OK &&
                std::memcmp(values, expected, sizeof(values)) == 0,
            "the library no longer works");
  }

  Target target_;
  Arguments a_;
  Tally& tally_;
  zks_stream kept_[2] = {};
  size_t baseline_;
  size_t runs_[2] = {};
  Ids events_;
  Ids buffers_;
  Ids segments_;
  Ids expressions_;
  Ids lists_;
  Ids append_vectors_;
  Ids bases_;
  Ids pending_;
  Ids multiples_;
  Ids kzg_keys_;
  Ids rehearsals_;
  alignas(kLargest) uint8_t lent_[4][kLargest] = {};
};

}  // namespace

void make_random_calls(const Target& target, std::span<const uint8_t> choices, Tally& tally) {
  Caller(target, choices, tally).run();
}

}  // namespace zks::test
