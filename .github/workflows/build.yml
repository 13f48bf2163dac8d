name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash -el {0}

jobs:
  checks:
    name: ./dev ${{ matrix.verb }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        verb: [test, test-drivers, test-spark]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          # The last one runs the build. The first compiles ferrule-foreign.
          java-version: |
            25
            17
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev ${{ matrix.verb }}

  jar:
    name: The jar of all platforms
    runs-on: ubuntu-24.04
    # Debian serves its ARM packages from the same place as the others, which Ubuntu does not.
    container: rust:1-bookworm
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - run: git config --global --add safe.directory '*'
      - run: ./dev test-release
      - run: ./dev stage all "-PprojectUrl=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with:
          name: ferrule
          path: |
            build/natives
            build/staging

  platforms:
    name: The released library on ${{ matrix.runner }}
    needs: jar
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: actions/download-artifact@v5
        with:
          name: ferrule
          path: build
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: opencl
          create-args: pocl
      - name: Point Ferrule to PoCL
        run: |
          case $RUNNER_OS in
            Linux) loader=$CONDA_PREFIX/lib/libOpenCL.so.1 ;;
            macOS) loader=$CONDA_PREFIX/lib/libOpenCL.dylib ;;
            Windows)
              loader=$CONDA_PREFIX/Library/bin/OpenCL.dll
              # The loader of a process with an administrator's rights reads only the registry.
              MSYS_NO_PATHCONV=1 reg add 'HKLM\SOFTWARE\Khronos\OpenCL\Vendors' /f /t REG_DWORD /d 0 \
                /v "$(cygpath -w "$CONDA_PREFIX/Library/bin/pocl.dll")"
              ;;
          esac
          echo "FERRULE_OPENCL_LIBRARY=$loader" >>"$GITHUB_ENV"
      - run: ./gradlew -Pnatives=build/natives :ferrule:test :ferrule-foreign:test :ferrule-jocl:test :samples:test
