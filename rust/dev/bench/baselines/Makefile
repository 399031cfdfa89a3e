# Builds the libraries that the benchmark compares with. sppark compiles one field under fixed names, so there is one
# library for each. The top-level Makefile passes NVCC, ARCHS and OUT.

here := $(dir $(lastword $(MAKEFILE_LIST)))
sources := $(shell cargo metadata --format-version 1 --locked | grep -oE '"manifest_path":"[^"]*/(sppark|blst|semolina)-[0-9][^"/]*' | cut -d'"' -f4)
sppark := $(strip $(foreach dir,$(sources),$(wildcard $(dir)/sppark)))
blst := $(strip $(foreach dir,$(sources),$(wildcard $(dir)/blst)))
semolina := $(patsubst %/pasta.c,%,$(foreach dir,$(sources),$(wildcard $(dir)/src/pasta.c)))

targets := $(if $(ARCHS),$(foreach arch,$(shell echo '$(ARCHS)' | grep -oE '[0-9]+'),-gencode=arch=compute_$(arch),code=sm_$(arch)),-arch=native)
compile := $(NVCC) -std=c++17 -O3 $(targets) -shared -Xcompiler -fPIC,-fvisibility=hidden -Xlinker --exclude-libs,ALL,-s
x86 := $(filter x86_64,$(shell uname -m))
adx := $(if $(x86),-D__ADX__)

bn254 := -DFEATURE_BN254 -DHEADER='"ff/alt_bn128.hpp"' -DWITH_MSM=fp_t -DWITH_NTT
bls12-381 := -DFEATURE_BLS12_381 -DHEADER='"ff/bls12-381.hpp"' -DWITH_MSM=fp_t -DWITH_NTT
bls12-377 := -DFEATURE_BLS12_377 -DHEADER='"ff/bls12-377.hpp"' -DWITH_MSM=fp_t
pallas := -DFEATURE_PALLAS -DHEADER='"ff/pasta.hpp"' -DWITH_MSM=fp_t -DWITH_NTT
bn254-g2 := -DFEATURE_BN254 -DHEADER='"ff/alt_bn128-fp2.hpp"' -DWITH_MSM=fp2_t
bls12-381-g2 := -DFEATURE_BLS12_381 -DHEADER='"ff/bls12-381-fp2.hpp"' -DWITH_MSM=fp2_t
goldilocks := -DFEATURE_GOLDILOCKS -DHEADER='"ff/goldilocks.hpp"' -DWITH_NTT
# Plonky3's roots and generator, in place of sppark's default ones, so that one reference checks both sides.
babybear := -DFEATURE_BABY_BEAR -DBABY_BEAR_CANONICAL -DHEADER='"ff/baby_bear.hpp"' -DWITH_NTT

all: $(OUT)/libbaseline-cuda.so $(if $(x86),$(OUT)/libbaseline-plonky3-avx512.so) \
  $(patsubst %,$(OUT)/libbaseline-%.so,bn254 bls12-381 bls12-377 pallas bn254-g2 bls12-381-g2 goldilocks babybear)

$(OUT)/libbaseline-cuda.so: $(here)cuda.cu $(here)common.cuh
	$(compile) $< -o $@

# Built whatever this host has, since a bundle runs elsewhere. The benchmark loads it only where it can run. Naming
# the target keeps the flag from the build scripts, which run here.
$(OUT)/libbaseline-plonky3-avx512.so: $(wildcard $(here)plonky3/*) Cargo.lock
	RUSTFLAGS=-Ctarget-cpu=x86-64-v4 cargo build --release --locked -p zkstreams-baseline-plonky3 --target-dir $(OUT)/cargo \
	  --target x86_64-unknown-linux-gnu
	strip -o $@ $(OUT)/cargo/x86_64-unknown-linux-gnu/release/libbaseline_plonky3.so

$(OUT)/libbaseline-%.so: $(here)sppark.cu $(here)common.cuh $(OUT)/libblst.a
	$(compile) -w $(adx) $($*) -I$(sppark) -I$(blst)/src $< $(sppark)/util/all_gpus.cpp $(OUT)/libblst.a -o $@

# sppark takes the host arithmetic of the Pasta fields from semolina, whose headers have the same names as blst's.
$(OUT)/libbaseline-pallas.so: $(here)sppark.cu $(here)common.cuh $(OUT)/libsemolina.a
	$(compile) -w $(adx) $(pallas) -I$(sppark) -I$(semolina) $< $(sppark)/util/all_gpus.cpp $(OUT)/libsemolina.a -o $@

$(OUT)/libsemolina.a:
	$(CC) -O2 -fPIC -fno-builtin $(adx) -c $(semolina)/pasta.c -o $(OUT)/pasta.o
	$(CC) -O2 -fPIC $(adx) -c $(semolina)/assembly.S -o $(OUT)/pasta-assembly.o
	$(AR) rcs $@ $(OUT)/pasta.o $(OUT)/pasta-assembly.o

$(OUT)/libblst.a:
	$(CC) -O2 -fPIC -fno-builtin $(adx) -c $(blst)/src/server.c -o $(OUT)/server.o
	$(CC) -O2 -fPIC $(adx) -c $(blst)/build/assembly.S -o $(OUT)/assembly.o
	$(AR) rcs $@ $(OUT)/server.o $(OUT)/assembly.o
