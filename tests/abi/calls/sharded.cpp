// Random calls on sharded data, and of the services.
#include <future>
#include <thread>

#include "abi/calls/caller.hpp"

namespace zks::test {

// One or two shards, and now and then runs, which mostly fit them.
zks_sharded Caller::sharded() {
  const zks_spans shards = a_.spans();
  const size_t run = a_.below(4) != 0 ? 32 : a_.number();
  return {shards, a_.below(4) == 0 ? temporary_runs(run) : nullptr};
}

const size_t* Caller::temporary_runs(size_t run) {
  std::ranges::fill(runs_, run);
  return runs_;
}

// Usually the shape of the usual span.
const zks_matrix* Caller::matrix() {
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
const zks_sharded_request* Caller::sharded_request() {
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

void Caller::sharded_data() {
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
void Caller::with_callback(const std::function<bool(zks_callback, void*)>& request) {
  const auto called = std::make_shared<std::promise<void>>();
  auto* context = new std::shared_ptr(called);
  const zks_callback fulfil = [](void* given) {
    const std::unique_ptr<std::shared_ptr<std::promise<void>>> own(static_cast<decltype(context)>(given));
    (*own)->set_value();
  };
  if (request(a_.below(16) != 0 ? fulfil : nullptr, context)) return called->get_future().get();
  delete context;
}

void Caller::services() {
  zks_stream streams[3] = {};
  zks_pending pending{};
  any({[&] {
         const zks_streams models = a_.stream_list();
         if (CALL(zks_streams_create_with_priority, models, a_.one_of(2), streams)) keep_streams(streams, models.count);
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
         for (uint32_t done = 0; zks_pending_is_done(pending, &done) == ZKS_OK && done == 0;) std::this_thread::yield();
         with_callback([&](zks_callback function, void* context) {
           return CALL(zks_pending_notify, pending, function, context);
         });
       }});
}

}  // namespace zks::test
