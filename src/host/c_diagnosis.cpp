#include "host/c_boundary.h"

using namespace vulkite::host;

vulkite_error* vulkite_diagnose(vulkite_diagnosis** out_diagnosis) {
  return create(out_diagnosis, "out_diagnosis",
                [] { return std::make_shared<Diagnosis>(diagnose()); });
}

const char* vulkite_diagnosis_json(const vulkite_diagnosis* diagnosis) {
  return ask(diagnosis, [](auto& self) { return self.json.c_str(); });
}

void vulkite_diagnosis_release(vulkite_diagnosis* diagnosis) { release(diagnosis); }
