# shellcheck shell=bash
# Source this file to use what install-tools.sh installed.
export PUREGPU_TOOLS="${PUREGPU_TOOLS:-$HOME/.cache/puregpu-tools/env}"
export PATH="$PATH:$PUREGPU_TOOLS/bin"
export VK_DRIVER_FILES="${VK_DRIVER_FILES:-$PUREGPU_TOOLS/share/vulkan/icd.d/lvp_icd.x86_64.json}"
export VK_ADD_LAYER_PATH="$PUREGPU_TOOLS/share/vulkan/explicit_layer.d"
# lavapipe spends most of a test run in LLVM's optimiser, unless told not to. Set it to "" to keep that.
export GALLIVM_PERF="${GALLIVM_PERF-nopt}"
