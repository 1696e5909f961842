#!/bin/sh
# Trains a ranker, and fails unless it finds the real next turn often enough in domains that it never saw.
#
#     examples/gate.sh LEAST_HIT_RATE SOURCE [INGEST_OPTION...]
#
# DOMAIN is the one to train on, by default criminal; STEPS shortens the training.
# The exit status is 0 if it does, 3 if it does not, and else that of the step that failed. The report goes to stdout.
set -eu

least=$1
shift
# Name a workspace that CI keeps, and the texts are encoded only once.
if [ -z "${DIALCLI_WORKSPACE:-}" ]; then
  DIALCLI_WORKSPACE=$(mktemp -d)
  export DIALCLI_WORKSPACE
  trap 'rm -rf "$DIALCLI_WORKSPACE"' EXIT
fi

dialcli ingest "$@" >&2
dialcli train rol --domain "${DOMAIN:-criminal}" --name candidate ${STEPS:+--steps "$STEPS"} >&2
dialcli eval candidate similarity random --require "hit_at_1>=$least" --json
