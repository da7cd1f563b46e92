#!/bin/bash
# A CI job that guards a cluster. It writes JUnit files and a report to $OUT. It exits 1 if anything is wrong, and 4
# if it can't tell. Keep $HISTORY between runs, as a cache or on a shared disk.
set -u
: "${LAUNCH:=srun}" "${FFTBENCH:=fftbench}" "${PLOT:=fftbench-plot}" "${BUDGET:=600}"
: "${OUT:=fftbench-ci}" "${HISTORY:=fftbench-history}"
read -ra launch <<< "$LAUNCH"
today=$HISTORY/$(date -u +%Y%m%dT%H%M%S)
mkdir -p "$OUT"
status=0

# A failure counts before an inconclusive verdict.
note() { if (($1 != 4)); then status=1; elif ((status == 0)); then status=4; fi; }

"${launch[@]}" "$FFTBENCH" accept --budget "$BUDGET" --output "$today" || note $?
cp "$today/junit.xml" "$OUT/accept.xml"

# The first good run is the reference. Delete the link to accept a change.
if [[ -e $HISTORY/reference ]]; then
  "$FFTBENCH" compare "$HISTORY/reference" "$today" --junit "$OUT/compare.xml" || note $?
elif ((status == 0)); then
  ln -s "$(basename "$today")" "$HISTORY/reference"
fi
"$PLOT" "$today" --output "$OUT/report" || note $?
exit $status
