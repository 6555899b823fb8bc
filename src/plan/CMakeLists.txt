vulkite_room(plan vulkite_passes nlohmann_json::nlohmann_json)
