# All that is needed to build relucc without root, on any Linux. See docs/guide/install.md.
# conda-forge has no protozero, so CMake downloads that.
name: relucc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx
  - cmake
  - make
  - ninja
  - cadical
  - cli11
  - fmt
  - libboost-headers
  - libhwy
  - nlohmann_json
  - xbyak
  - xxhash
  - zlib
  - python>=3.10
  - pip
  - numpy
  - yosys
