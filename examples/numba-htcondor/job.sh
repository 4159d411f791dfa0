#!/bin/sh
# Runs in the job's scratch folder, perhaps with no HOME and no PATH: job.sh TARBALL COMMAND...
set -eu
export PATH="${PATH:-/usr/bin:/bin}"

# HTCondor sends back new files at the top of this folder, but no folder.
mkdir client
tar -xf "$1" -C client --strip-components 1
shift

export COMPILE_BROKER_CONNECTION="$PWD/connection.json"
# The compiled code leaves the machine with the job. Without this line, a machine's jobs share one copy in /tmp.
export COMPILE_BROKER_LOCAL="$PWD"
exec client/bin/broker-client run -- "$@"
