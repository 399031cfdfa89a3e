// The host of the model. The linker sends the library's uses of its thread pool here, where the tasks run one after
// another on one real thread, each at the time when a thread of the modelled host would be free for it.
#pragma once

namespace zks::model {

// The time of the thread that is running, in seconds.
double& host_now();

}  // namespace zks::model
