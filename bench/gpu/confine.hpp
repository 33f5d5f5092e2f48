#pragma once

namespace spectrad::bench {

/// From now on this thread's work runs on so many of the GPU's multiprocessors, and is cut for them. It takes a green
/// context, which changes no setting of the card. Throws before CUDA 12.5.
void confine_to(int multiprocessors);

}  // namespace spectrad::bench
