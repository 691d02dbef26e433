#pragma once

#include "sim/import/database.hpp"
#include "sim/import/file_window.hpp"
#include "sim/import/recording.hpp"

namespace stepcast {

// An object with traceEvents, or a bare array of events.
Recording read_pytorch_json(FileWindow& file);

Recording read_nsight_sqlite(const Database& database, const ReadProgress& progress);

}  // namespace stepcast
