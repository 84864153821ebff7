#!/usr/bin/env bash
# Start a throwaway Slurm on this machine's loopback address, run the given command against it, and stop it.
# Needs Debian's slurm-wlm and munge, and root.
set -euo pipefail
# Snakemake hides SLURM_CONF from its job steps, so the file must be in the standard place.
conf=/etc/slurm/slurm.conf
if [ -e $conf ]; then
    echo "$conf exists, so this machine already has a Slurm. Use that one." >&2
    exit 1
fi
state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$state" $conf' EXIT
cat >$conf <<END
ClusterName=trial
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
MpiDefault=none
$(slurmd -C | head -n 1) NodeAddr=127.0.0.1
PartitionName=trial Nodes=ALL Default=YES MaxTime=INFINITE
END

mungekey --create --keyfile "$state/munge.key"
munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --seed-file "$state/munged.seed" 2>"$state/munged.log" &
sleep 1
slurmctld -D 2>"$state/slurmctld.log" &
slurmd -D 2>"$state/slurmd.log" &
if ! timeout 60 bash -c 'until sinfo --noheader --format %T | grep -qx idle; do sleep 1; done'; then
    tail "$state"/*.log >&2
    exit 1
fi
"$@"
