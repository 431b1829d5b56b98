# The front door to CMake and scripts/. docs/development.md describes each target.

JOBS ?= $(shell nproc)
export JOBS
FUZZ_SECONDS ?= 60

.PHONY: all demo package test test-live sanitize tsan fuzz lint format bench clean
# The targets share build/ and the package manager's lock.
.NOTPARALLEL:

all:
	@scripts/install-packages build
	cmake --preset release --log-level=warning
	cmake --build --preset release --parallel $(JOBS) --target berth

demo: all
	build/berth simulate

package: all
	@scripts/install-packages package
	packaging/build-deb

test:
	@scripts/install-packages test
	cmake --preset release --log-level=warning -DBERTH_TESTS=ON
	cmake --build --preset release --parallel $(JOBS)
	ctest --preset release --parallel $(JOBS)

test-live:
	@scripts/install-packages live
	@scripts/install-programs kubernetes >/dev/null
	@scripts/install-programs helm >/dev/null
	@scripts/install-programs playwright >/dev/null
	cmake --preset release --log-level=warning -DBERTH_TESTS=ON
	cmake --build --preset release --parallel $(JOBS) --target berth store_tests app_tests adapter_probe openstack_probe
	tests/live/run $(SUITES)

sanitize:
	@scripts/install-packages test
	cmake --preset sanitize --log-level=warning -DBERTH_SANITIZE_ALL=$(if $(ALL),ON,OFF)
	cmake --build --preset sanitize --parallel $(JOBS)
	ctest --preset sanitize --parallel $(JOBS)

tsan:
	@scripts/install-packages test
	cmake --preset tsan --log-level=warning
	cmake --build --preset tsan --parallel $(JOBS)
	ctest --preset tsan --parallel $(JOBS)

fuzz: all
	@scripts/install-packages fuzz
	cmake --preset fuzz --log-level=warning
	cmake --build --preset fuzz --parallel $(JOBS)
	tests/fuzz/run $(FUZZ_SECONDS) $(TARGETS)

lint:
	@scripts/install-packages lint
	cmake --preset release --log-level=warning -DBERTH_TESTS=ON
	scripts/lint $(FILES)

format:
	@scripts/install-packages lint
	scripts/lint --format $(FILES)

bench: all
	@scripts/install-packages bench
	cmake --build --preset release --parallel $(JOBS) --target forecast_speed scale_speed placement_speed long_run
	bench/run $(BENCHMARKS)

clean:
	rm -rf build build-sanitize build-tsan build-fuzz
