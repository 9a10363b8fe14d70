#pragma once

namespace perfint::interpose {

/// When a scan runs, as seen by the libraries that it finds.
enum class ScanMoment {
  on_load,     ///< before their constructors, so no call has been missed
  catching_up  ///< later; finding routines to rebind now is a blind spot, and is noted as one
};

/// Rebinds the wanted routines of every library not seen yet. Cheap when nothing has changed.
void scan_libraries(ScanMoment moment);

}  // namespace perfint::interpose
