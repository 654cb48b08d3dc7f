#!/usr/bin/env bash
# Installs this checkout as a systemd service, or upgrades the one that is there.
#
#   sudo deploy/install.sh               install or upgrade
#   sudo deploy/install.sh --uninstall   remove the program, and keep settings and receipts
set -euo pipefail
umask 022

checkout=$(cd "$(dirname "$0")/.." && pwd)
program=/opt/draftd
command=/usr/local/bin/draftd
unit=/etc/systemd/system/draftd@.service

fail() {
  echo "$1" >&2
  exit 1
}

running_instances() {
  systemctl list-units --plain --no-legend --state=active,activating 'draftd@*.service' | cut -d' ' -f1
}

# Beside the release that runs, so that a failure here leaves that one untouched.
build() {
  local release=$1
  # The service cannot see a Python in a home folder, so take the system's or have uv fetch one.
  export PATH=/usr/local/bin:/usr/bin:/bin UV_PYTHON_INSTALL_DIR=$program/python
  command -v python3 >/dev/null || fail "Python is missing; install the package python3."
  python3 "$checkout/scripts/install_uv.py" "$release/uv"
  # The locked onnxruntime has no wheel for a newer Python.
  UV_PROJECT_ENVIRONMENT=$release/env "$release/uv/bin/uv" sync --project "$checkout" \
    --python '>=3.11,<3.15' --python-preference system --frozen --no-dev --no-editable --no-cache --quiet
  rm -rf "$release/uv"
  "$release/env/bin/draftd" --version
}

install_or_upgrade() {
  local running configs failed=
  mkdir -p $program/releases /etc/draftd
  release=$(mktemp -d $program/releases/XXXXXXXX)
  trap 'rm -rf "$release"' EXIT
  chmod 755 "$release"
  echo "Installing draftd into $program."
  (build "$release")
  getent passwd draftd >/dev/null ||
    useradd --system --user-group --home-dir /var/lib/draftd --shell /usr/sbin/nologin draftd

  mapfile -t running < <(running_instances)
  for instance in "${running[@]}"; do systemctl stop "$instance"; done
  trap - EXIT
  ln -sfnT "$release/env/bin" $program/bin
  ln -sfnT $program/bin/draftd $command
  install -m 644 "$checkout/deploy/draftd@.service" $unit
  systemctl daemon-reload
  find $program/releases -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
  for instance in "${running[@]}"; do
    if systemctl start "$instance"; then echo "Restarted $instance."; else failed=yes; fi
  done

  [ -z "$failed" ] || fail "Not every mailbox started again; \`draftd doctor\` says why."
  mapfile -t configs < <(compgen -G '/etc/draftd/*/draftd.toml')
  [ ${#configs[@]} != 0 ] || echo "Next: draftd init"
  for config in "${configs[@]}"; do
    instance=draftd@$(basename "$(dirname "$config")")
    systemctl --quiet is-active "$instance" ||
      echo "$instance is set up but not running. To start it: sudo systemctl enable --now $instance"
  done
}

uninstall() {
  systemctl stop 'draftd@*.service'
  systemctl reset-failed 'draftd@*.service'
  rm -f $unit $command /etc/systemd/system/*.wants/draftd@*.service
  # Only what the installer made: the checkout itself may be in that folder.
  rm -rf "${program:?}"/{bin,python,releases} /var/cache/draftd
  [ ! -d $program ] || rmdir --ignore-fail-on-non-empty $program
  systemctl daemon-reload
  echo "draftd is removed. Its settings, sign-ins and receipts are kept. To delete those too:"
  echo "  sudo rm -rf /etc/draftd /var/lib/draftd /etc/systemd/system/draftd@*.d"
  echo "  sudo userdel draftd"
}

case "$*" in
  "") action=install_or_upgrade ;;
  --uninstall) action=uninstall ;;
  *) fail "Usage: sudo $0 [--uninstall]" ;;
esac
[ "$(id -u)" = 0 ] || fail "This needs root; run it with sudo."
[ -d /run/systemd/system ] || fail "systemd does not run here; see docs/server.md for cron and launchd."
exec 9>/run/draftd-install.lock
flock --nonblock 9 || fail "The installer is already running; wait for it to end."
$action
