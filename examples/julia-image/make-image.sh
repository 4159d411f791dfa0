#!/bin/sh
# Leaves a system image at the top of the cache, where `broker-client run` finds it. It takes minutes.
# PackageCompiler's create_sysimage(sysimage_path = ...) can do the same.
set -eu
cache=$COMPILE_BROKER_CACHE
base=$(julia --startup-file=no -e 'print(unsafe_string(Base.JLOptions().image_file))')
libraries=$(dirname "$base")

julia --startup-file=no --project=. --pkgimages=no -e 'using Orbit'
julia --startup-file=no --project=. --pkgimages=no --threads=1 --sysimage="$base" --output-o="$cache/image.a" image.jl
cc -shared -o "$cache/image.so" -Wl,--whole-archive "$cache/image.a" -Wl,--no-whole-archive \
  -L"$libraries" -L"$libraries/.." -ljulia-internal -ljulia
rm "$cache/image.a"
