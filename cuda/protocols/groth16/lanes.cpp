#include "protocols/groth16/lanes.hpp"

namespace zks {

// One attempt at a proof.
class LanePool::Turn {
 public:
  enum class Company : uint8_t { kAny, kNone };

  Turn(LanePool& pool, Company company) : pool_(pool), company_(company) {
    std::unique_lock lock(pool.mutex_);
    pool.ended_.wait(lock, [&] { return !pool.is_reserved_; });
    if (company == Company::kNone) {
      pool.is_reserved_ = true;
      pool.ended_.wait(lock, [&] { return pool.running_ == 0; });
    }
    started_alone_ = pool.running_++ == 0;
    number_ = ++pool.started_;
    if (pool.idle_.empty()) return;
    lanes_ = std::move(pool.idle_.back());
    pool.idle_.pop_back();
  }

  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

  ~Turn() {
    const std::lock_guard lock(pool_.mutex_);
    // Lanes that there is no room to keep are made again.
    succeeds([&] { pool_.idle_.push_back(std::move(lanes_)); });
    --pool_.running_;
    if (company_ == Company::kNone) pool_.is_reserved_ = false;
    pool_.ended_.notify_all();
  }

  const Lanes& lanes() {
    const StreamSet members = pool_.members_;
    for (CudaStreams* lane : {&lanes_.a, &lanes_.b_in_g1, &lanes_.b_in_g2, &lanes_.witness, &lanes_.quotient}) {
      if (lane->empty()) *lane = create_streams_like(members, members[0]->own_rehearsal());
    }
    if (lanes_.transforms.empty())
      lanes_.transforms = create_streams_like(members, members[0]->own_rehearsal(), Priority::kHigh);
    return lanes_;
  }

  bool was_alone() const {
    const std::lock_guard lock(pool_.mutex_);
    return started_alone_ && pool_.started_ == number_;
  }

 private:
  LanePool& pool_;
  Company company_;
  bool started_alone_;
  uint64_t number_;
  Lanes lanes_;
};

void LanePool::run(const std::function<void(const Lanes&)>& prove) {
  for (const Turn::Company company : {Turn::Company::kAny, Turn::Company::kNone}) {
    Turn turn(*this, company);
    try {
      return prove(turn.lanes());
    } catch (const Error& error) {
      if (error.status() != Status::kOutOfMemory || turn.was_alone()) throw;
    }
  }
}

}  // namespace zks
