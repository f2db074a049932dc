// The steps of CooperativeFloat16 that use matrices. matrices.go is their host model.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

// The driver sets these. Each side is 8 or 16, and the width is 8 to 64.
layout(constant_id = 0) const int matrixRows = 16;
layout(constant_id = 1) const int matrixColumns = 16;
layout(constant_id = 2) const int matrixDepth = 16;
layout(constant_id = 3) const int subgroupWidth = 32;

const int side = 128, threads = 128, roundDepth = 32, sharedRows = 32;
const int chunkLength = 8, innerPitch = roundDepth / chunkLength + 1, outerPitch = side / chunkLength + 1;
const int chunksOfFactor = side * innerPitch, pitchOfSums = side / 4 + 1;

// Each subgroup has a block of the tile. A square one reads the least shared memory for its products.
const int blocks = threads / subgroupWidth;
const int blocksDown = blocks > 4 ? 4 : 2;
const int blockRows = side / blocksDown;
const int blockColumns = side * blocksDown / blocks;
const int matricesDown = blockRows / matrixRows;
const int matricesAcross = blockColumns / matrixColumns;

#define LeftFactor coopmat<float16_t, gl_ScopeSubgroup, matrixRows, matrixDepth, gl_MatrixUseA>
#define RightFactor coopmat<float16_t, gl_ScopeSubgroup, matrixDepth, matrixColumns, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, matrixRows, matrixColumns, gl_MatrixUseAccumulator>

shared uvec4 staged[2 * chunksOfFactor];
Sums sums[matricesDown * matricesAcross];

int rowOf(int down) { return int(gl_SubgroupID) % blocksDown * blockRows + down * matrixRows; }
int columnOf(int across) { return int(gl_SubgroupID) / blocksDown * blockColumns + across * matrixColumns; }

void putChunk(int index, uint[4] chunk) { staged[index] = uvec4(chunk[0], chunk[1], chunk[2], chunk[3]); }

void clearSums() {
	[[unroll]] for (int i = 0; i < matricesDown * matricesAcross; i++) sums[i] = Sums(0.0);
}

void addProducts(bool aAlongInner, bool bAlongInner) {
	[[unroll]] for (int inner = 0; inner < roundDepth; inner += matrixDepth) {
		LeftFactor a[matricesDown];
		[[unroll]] for (int i = 0; i < matricesDown; i++) {
			if (aAlongInner) {
				coopMatLoad(a[i], staged, rowOf(i) * innerPitch + inner / chunkLength, innerPitch, gl_CooperativeMatrixLayoutRowMajor);
			} else {
				coopMatLoad(a[i], staged, inner * outerPitch + rowOf(i) / chunkLength, outerPitch, gl_CooperativeMatrixLayoutColumnMajor);
			}
		}
		[[unroll]] for (int j = 0; j < matricesAcross; j++) {
			RightFactor b;
			if (bAlongInner) {
				coopMatLoad(b, staged, chunksOfFactor + columnOf(j) * innerPitch + inner / chunkLength, innerPitch, gl_CooperativeMatrixLayoutColumnMajor);
			} else {
				coopMatLoad(b, staged, chunksOfFactor + inner * outerPitch + columnOf(j) / chunkLength, outerPitch, gl_CooperativeMatrixLayoutRowMajor);
			}
			[[unroll]] for (int i = 0; i < matricesDown; i++) {
				sums[i * matricesAcross + j] = coopMatMulAdd(a[i], b, sums[i * matricesAcross + j]);
			}
		}
	}
}

void shareSums(int top) {
	[[unroll]] for (int i = 0; i < matricesDown; i++) {
		int row = rowOf(i) - top;
		if (row >= 0 && row < sharedRows) {
			[[unroll]] for (int j = 0; j < matricesAcross; j++) {
				coopMatStore(sums[i * matricesAcross + j], staged, row * pitchOfSums + columnOf(j) / 4, pitchOfSums, gl_CooperativeMatrixLayoutRowMajor);
			}
		}
	}
}

float[4] sumsAt(int index) {
	vec4 quad = uintBitsToFloat(staged[index]);
	return float[4](quad.x, quad.y, quad.z, quad.w);
}
