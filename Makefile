# The commands of docs/development.md. Each installs what it needs through scripts/setup.

MAKEFLAGS += --no-print-directory
TOOLS := $(shell scripts/tools-dir)
PREFIX := $(CURDIR)/build/prefix
CARGO_FLAGS := --release --locked --features zkstreams/shared
BIN := target/release
FUZZ_SECONDS ?= 60

# The native library is built once, and every crate links that one.
export ZKSTREAMS_LIB_DIR := $(PREFIX)/lib
export LD_LIBRARY_PATH := $(PREFIX)/lib$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))
export ZKSTREAMS_BASELINES := $(CURDIR)/build/baselines
# Expanded for each command, so after scripts/setup has installed it.
export NVCC = $(shell CUDACXX='$(CUDACXX)' scripts/find-nvcc 2>/dev/null)
# The references that the benchmark compares with need these instructions to be at their fastest.
export RUSTFLAGS ?= $(if $(shell grep -w avx2 /proc/cpuinfo | grep -m1 -w adx),-Ctarget-cpu=x86-64-v3 -Ctarget-feature=+adx)

.PHONY: demo doctor model test sanitize fuzz fuzz-files mpi-test install-test release-test build-test all-archs lint format bindings vectors bench report gpu-bundle configure native programs test-programs baselines clean

# Only its one curve is built, and kernels only for a GPU that is there. Built apart, each would compile the library.
demo doctor: GPUS = $(shell scripts/cuda-archs native)
demo doctor:
	scripts/setup $(if $(GPUS),build,host)
	env -u ZKSTREAMS_LIB_DIR cargo build --release --locked -p zkstreams-demo -p zkstreams-doctor $(if $(GPUS),--features zkstreams/cuda)
	$(BIN)/zkstreams-$@

test: test-programs
	scripts/setup circom go
	scripts/run-tests $(CARGO_FLAGS)

sanitize: programs
	scripts/setup clang
	scripts/sanitize

# Under clang, libstdc++ 12 warns about its own stable sort.
fuzz:
	scripts/setup build test clang
	CC=clang-19 CXX=clang++-19 cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DZKSTREAMS_TESTS=ON -DZKSTREAMS_CUDA=OFF \
	  -DZKSTREAMS_BLS12_377=OFF -DZKSTREAMS_VESTA=OFF -DZKSTREAMS_SANITIZE=fuzzer-no-link,address,undefined -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='-O1 -g1 -Wno-deprecated-declarations'
	cmake --build build/fuzz --target zks_fuzz
	mkdir -p build/fuzz/corpus
	cd build/fuzz && setarch $$(uname -m) -R tests/zks_fuzz corpus -max_total_time=$(FUZZ_SECONDS) -len_control=0

fuzz-files: native
	scripts/setup clang
	scripts/fuzz-files $(FUZZ_SECONDS)

mpi-test: native
	scripts/setup mpi
	scripts/mpi-test $(CARGO_FLAGS)

install-test: native
	scripts/setup install
	scripts/install-test

release-test: native
	scripts/setup release mpi
	scripts/release-test

build-test:
	scripts/setup build test
	tests/build/architectures
	tests/build/compilers
	tests/build/through-cargo

all-archs:
	scripts/setup build
	cmake -S . -B build/all-archs -G Ninja --log-level=WARNING -DZKSTREAMS_CUDA_ARCHS=all
	cmake --build build/all-archs

lint: native
	scripts/setup lint mpi
	scripts/lint

format:
	scripts/setup lint
	scripts/lint --fix

bindings: native
	scripts/setup lint
	cargo run --quiet -p zkstreams-bindings write
	scripts/list-abi >ffi/abi.txt

vectors: programs
	$(if $(DIR),,$(error name the folder: make vectors DIR=path))
	@$(BIN)/zkstreams-vectors '$(DIR)'

bench: programs baselines
	$(BIN)/zkstreams-bench '$(or $(OUT),build/bench.tsv)' $(CASES)

# It runs no kernel, so it needs no optimisation and no CUDA.
model:
	scripts/setup host
	cmake -S . -B build/model --log-level=WARNING -DZKSTREAMS_MODEL=ON -DZKSTREAMS_CUDA=OFF -DZKSTREAMS_ALL=OFF \
	  $(patsubst %,-DZKSTREAMS_%=ON,BN254 GROTH16 KOALABEAR EXTENSIONS STARK) \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_RULE_MESSAGES=OFF >/dev/null
	cmake --build build/model --target zks_model --parallel $$(nproc)
	build/model/tests/model/zks_model '$(or $(OUT),docs/model.tsv)' docs/kernel-times.tsv docs/h100.tsv

report: programs
	$(BIN)/zkstreams-report

gpu-bundle: export ZKSTREAMS_CUDA_ARCHS ?= 90
gpu-bundle: test-programs baselines
	scripts/setup mpi
	cmake --build build/native --target zks_model
	cargo build $(CARGO_FLAGS) -p zkstreams-mpi --example check
	scripts/gpu-bundle $(CARGO_FLAGS)

# The architectures are remembered, so that changing between targets does not compile the kernels again. The flags are
# not, so that no benchmark gets the kernels of .ci/run.
configure:
	scripts/setup build test
	@cmake -S . -B build/native -G Ninja --log-level=WARNING -DZKSTREAMS_TESTS=ON -DCMAKE_INSTALL_PREFIX='$(PREFIX)' \
	  -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER -DZKSTREAMS_ORACLE='$(CURDIR)/$(BIN)/liboracle.a' \
	  -DCMAKE_CUDA_FLAGS='$(CUDAFLAGS)' $${ZKSTREAMS_CUDA_ARCHS:+"-DZKSTREAMS_CUDA_ARCHS=$$ZKSTREAMS_CUDA_ARCHS"} >/dev/null

native: configure
	cmake --build build/native --target install

# With --examples cargo picks the features that the tests need too, so it compiles each dependency once for both.
programs: native
	cargo build $(CARGO_FLAGS) --lib --bins --examples

test-programs: programs
	cmake --build build/native --target zks_tests zks_c_client zks_strict_calls
	cargo test $(CARGO_FLAGS) --no-run

baselines: configure
	mkdir -p '$(ZKSTREAMS_BASELINES)'
	$(MAKE) -j$$(nproc) -f rust/dev/bench/baselines/Makefile \
	  ARCHS="$${ZKSTREAMS_CUDA_ARCHS:+$$(scripts/cuda-archs "$$ZKSTREAMS_CUDA_ARCHS" | grep -oE '^[0-9]+' | paste -sd,)}" \
	  OUT='$(ZKSTREAMS_BASELINES)'

clean:
	rm -rf build dist target
