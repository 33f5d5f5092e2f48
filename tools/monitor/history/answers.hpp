#pragma once

// What History answers with. Each throws InputError for a bad request.

#include <memory>

#include "daemon/store/reader.hpp"
#include "tools/monitor/exchange.hpp"

namespace spectrad::monitor {

/// Whether its frames could be listened to.
inline bool is_audible(const Description& stream) {
    return stream.look == Description::Look::waveform || stream.is_complex;
}

inline const char* const audio_refusal = "Audio may hold speech, so it is served only by a monitor with --clips.\n";

/// A period's columns, and after them the whole of it as one more.
Response draw_frames(storage::Reader& store, const Request& request);

/// A page of a period's events that pass a filter, how many pass in each column, and how much of that was heard.
Response list_events(storage::Reader& store, const Request& request);

/// The spectrogram of an event's clip, and its file.
Response draw_clip(storage::Reader& store, const Request& request);
Response send_clip(storage::Reader& store, const Request& request);

/// A period's events that pass a filter; or its columns; or with `rows=all` its frames, as `export` gives them.
Response send_csv(const std::shared_ptr<storage::Reader>& store, const Request& request, bool serves_audio);

}  // namespace spectrad::monitor
