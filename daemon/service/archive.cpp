#include "daemon/service/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "daemon/common/log.hpp"

namespace spectrad {
namespace {

MqttPlan plan_mqtt(const MqttSettings& settings, const std::string& node, const std::string& folder,
                   const std::vector<StreamInfo>& streams) {
    MqttPlan plan{settings, node, folder, {}};
    for (const StreamInfo& stream : streams) {
        if (std::count(settings.streams.begin(), settings.streams.end(), stream.name) == 0) continue;
        plan.streams.emplace_back(stream.name, read_description(Json::parse(stored_description(stream))));
    }
    return plan;
}

std::vector<std::string> warnings_of(const StoreStatus& store) {
    std::vector<std::string> warnings;
    const char* const fate = store.is_shedding ? "New rows are being LOST" : "Rows wait in memory, as far as they fit";
    if (!store.trouble.empty()) {
        warnings.push_back(fmt::format("{}. {}", store.trouble, fate));
    } else if (store.is_stuck || store.is_shedding) {
        warnings.push_back(fmt::format("the store's disk is too slow, or has hung; check it, or store less. {}", fate));
    }
    if (!store.clip_trouble.empty()) warnings.push_back("the latest clip was LOST: " + store.clip_trouble);
    if (!store.damage.empty()) warnings.push_back(store.damage);
    return warnings;
}

}  // namespace

void Archive::follow(const Config& config, const PipelinePlan& plan, const std::vector<StreamInfo>& streams) {
    const bool is_starting = !std::exchange(has_started_, true);
    has_store_ = config.store.has_value();
    has_mqtt_ = config.mqtt.has_value();
    if (!has_store_ && !store_) return;
    const std::string& node = config.publish.node;
    if (!store_) store_ = std::make_unique<StoreSink>(storage::Source{run_, node});
    cutter_.follow({node, run_.substr(0, 6), config.position}, plan.graph.input, streams);
    intake_.follow(config.store ? config.store->streams : std::vector<std::string>{}, streams, plan);
    store_->configure(config.store, held_clip_bytes(plan.graph.input, streams), config.publish.is_patient);
    if (is_starting) store_->await_opening();

    if (has_mqtt_ && !mqtt_) {
        mqtt_ = std::make_unique<MqttSender>(
            MqttSender::Hooks{[this](const storage::SentMark& mark) { store_->note_sent(mark); },
                              [this](const std::string& cause) { store_->note_damage(cause); }});
    }
    if (config.mqtt && config.store) {
        mqtt_->configure(plan_mqtt(*config.mqtt, node, config.store->path, streams));
    } else if (mqtt_) {
        mqtt_->configure(std::nullopt);
    }
}

Json Archive::status_fields() {
    Json fields = Json::object();
    if (has_store_) {
        const StoreStatus store = store_->status();
        fields["store"] = {{"writing", store.trouble.empty() && !store.is_stuck && !store.is_shedding},
                           {"bytes", store.bytes},
                           {"written_rows", store.rows},
                           {"lost_frames", store.lost.frames},
                           {"lost_events", store.lost.events},
                           {"lost_clips", store.lost.clips + cutter_.refused()}};
    }
    if (has_mqtt_) {
        const MqttStatus mqtt = mqtt_->status();
        fields["mqtt"] = {{"connected", mqtt.is_connected},
                          {"sent_messages", mqtt.sent_messages},
                          {"waiting_rows", mqtt.waiting_rows},
                          {"missed_rows", mqtt.missed_rows}};
    }
    return fields;
}

Warnings Archive::warnings() {
    Warnings warnings{{Concern::store, {}}, {Concern::mqtt, {}}};
    if (has_store_) warnings[Concern::store] = warnings_of(store_->status());
    if (has_store_ && cutter_.refused() > 0) warnings[Concern::store].push_back(ClipCutter::refusal());
    if (!has_mqtt_) return warnings;
    const MqttStatus mqtt = mqtt_->status();
    if (!mqtt.trouble.empty()) warnings[Concern::mqtt].push_back(mqtt.trouble);
    if (mqtt.missed_rows > 0) {
        warnings[Concern::mqtt].emplace_back(
            "some rows left the store before the broker had taken them; raise store.max_mb or store.keep_days");
    }
    return warnings;
}

void Archive::close(const std::function<bool()>& must_give_up) {
    if (!store_) return;
    cutter_.finish();
    store_->flush();
    if (mqtt_) mqtt_->close(must_give_up);
    store_->close();
    const StoreStatus store = store_->status();
    const std::int64_t clips = store.lost.clips + cutter_.refused();
    if (store.lost.frames + store.lost.events + clips > 0) {
        log::warn("the store could NOT keep {} frames, {} events and {} clips of this run{}", store.lost.frames,
                  store.lost.events, clips, store.trouble.empty() ? "" : ": " + store.trouble);
    }
}

}  // namespace spectrad
