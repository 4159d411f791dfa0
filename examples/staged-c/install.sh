#!/bin/sh
# Stands for however your program gets onto the shared filesystem.
set -eu
mkdir -p bin lib
cc -shared -fPIC solver.c -o lib/libsolver.so
cc -shared -fPIC plugin.c -o lib/libplugin.so
cc app.c -o bin/app -Llib -lsolver -ldl -Wl,--enable-new-dtags,-rpath,"$PWD/lib"
