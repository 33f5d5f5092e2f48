#pragma once

#include <cstdint>
#include <vector>

#include "daemon/common/work_queue.hpp"
#include "daemon/sinks/sink.hpp"

namespace spectrad {

/// Gives a sink a thread and a bounded queue of its own, so that it holds up no other.
class QueuedSink final : public Sink {
public:
    /// What a full queue does. The sink sees in `seq` what was dropped.
    enum class WhenFull { drop, wait };

    /// The sink must outlive this.
    QueuedSink(Sink& sink, std::size_t most_bytes, WhenFull when_full)
        : waits_(when_full == WhenFull::wait), queue_("sink", most_bytes, [&sink](const Copy& copy) {
              Record record = copy.record;
              record.values = copy.values.data();
              record.cells = copy.cells.data();
              sink.take(record);
          }) {}

    /// Like `finish`, it throws what the sink has thrown.
    void take(const Record& record) override {
        const std::size_t cells = record.count * record.stream->columns.size();
        queue_.add(
            {record, {static_cast<const char*>(record.values), record.bytes()}, {record.cells, record.cells + cells}},
            sizeof(Copy) + record.bytes() + cells * sizeof(Cell), waits_);
    }

    /// Waits until the sink has taken all.
    void finish() {
        while (!queue_.drain(1000)) continue;
    }

    std::int64_t dropped() const { return queue_.dropped(); }

private:
    struct Copy {
        Record record;
        std::string values;
        std::vector<Cell> cells;
    };

    bool waits_;
    WorkQueue<Copy> queue_;
};

}  // namespace spectrad
