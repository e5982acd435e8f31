// The -warpfence-* command-line options.
#ifndef WF_PLUGIN_OPTIONS_H
#define WF_PLUGIN_OPTIONS_H

#include "support/options.h"

namespace warpfence {

wf_options commandLineOptions();

} // namespace warpfence

#endif
