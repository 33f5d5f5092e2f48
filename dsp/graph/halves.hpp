#pragma once

#include <memory>
#include <vector>

#include "dsp/backend/backend.hpp"
#include "dsp/graph/frame_output.hpp"

namespace spectrad {

/// One stream's frames of one batch, as float16. Either its node writes them, or they are made of its floats on the
/// host.
class Halves {
public:
    Halves(Backend& backend, const StreamInfo& info, int capacity, bool node_writes);

    /// Where the node writes, if it does.
    FrameValues values() const;
    void lend(int lane);
    void take_back(int lane, int frames);

    /// Once the batch is done, gives each block its halves. A value that is too large becomes the largest that there
    /// is, and the count of those is returned.
    std::int64_t finish(std::vector<FrameBlock>& blocks);

private:
    /// Before the halves, for the node's word that it has overflowed. That is never taken back.
    static constexpr std::size_t flag_bytes = 128;

    std::size_t frame_values_;
    bool node_writes_;
    std::unique_ptr<SharedBuffer> shared_;
    std::vector<Half> on_host_;
};

}  // namespace spectrad
