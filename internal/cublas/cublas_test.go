package cublas

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestAMissingLibraryIsNotSupported(t *testing.T) {
	if _, err := Open(filepath.Join(t.TempDir(), "absent"), 0); !errors.Is(err, driver.ErrNotSupported) {
		t.Errorf("got the error %v", err)
	}
}

func TestBindingMatchesTheHeader(t *testing.T) {
	include := filepath.Join(os.Getenv("CUDA_HOME"), "include")
	if _, err := os.Stat(filepath.Join(include, "cublasLt.h")); err != nil {
		t.Skip("CUDA_HOME names no toolkit with cublasLt.h")
	}
	var source strings.Builder
	source.WriteString("#include <cublasLt.h>\n#include <type_traits>\n")
	for name, value := range map[string]int{
		"CUDA_R_32F": real32F, "CUDA_R_16F": real16F, "CUDA_R_16BF": real16BF, "CUBLAS_COMPUTE_32F": compute32F,
		"CUBLASLT_MATMUL_DESC_TRANSA": transposeA, "CUBLASLT_MATMUL_DESC_TRANSB": transposeB, "CUBLAS_OP_T": operationTranspose,
		"CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT": batchCount, "CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET": batchStride,
		"CUBLAS_STATUS_SUCCESS": 0, "CUBLAS_STATUS_ALLOC_FAILED": statusAllocFailed,
	} {
		fmt.Fprintf(&source, "static_assert(%s == %d);\n", name, value)
	}
	const desc, layout, data = "cublasLtMatmulDesc_t", "cublasLtMatrixLayout_t", "const void*"
	for f, params := range [len(functionNames)][]string{
		create:     {"cublasLtHandle_t*"},
		descCreate: {desc + "*", "cublasComputeType_t", "cudaDataType_t"}, descDestroy: {desc},
		descSet:      {desc, "cublasLtMatmulDescAttributes_t", data, "size_t"},
		layoutCreate: {layout + "*", "cudaDataType", "uint64_t", "uint64_t", "int64_t"}, layoutDestroy: {layout},
		layoutSet: {layout, "cublasLtMatrixLayoutAttribute_t", data, "size_t"},
		matmul: {
			"cublasLtHandle_t", desc, data, data, layout, data, layout, data, data, layout, "void*", layout,
			"const cublasLtMatmulAlgo_t*", "void*", "size_t", "cudaStream_t",
		},
	} {
		fmt.Fprintf(&source, "static_assert(std::is_same_v<decltype(%s), cublasStatus_t(%s)>);\n", functionNames[f], strings.Join(params, ", "))
	}
	compiler := exec.CommandContext(t.Context(), testenv.NeedTool(t, "g++"), "-std=c++17", "-fsyntax-only", "-I", include, "-x", "c++", "-")
	compiler.Stdin = strings.NewReader(source.String())
	if log, err := compiler.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
}
