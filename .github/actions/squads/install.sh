#!/usr/bin/env bash
# Puts squads on the job's PATH: from the package if one is given, else the one that is there
# already, else built from the checkout that holds this action.
set -euo pipefail

fail() {
    echo "::error::${1//[$'\r\n']/ }"
    exit 1
}

install_package() {
    local package=$INPUT_PACKAGE folder sudo=()
    folder=$(mktemp -d "$RUNNER_TEMP/squads.XXXXXX")
    local name=${package%%\?*}
    local file=$folder/${name##*/}
    [[ $name == *.deb || $name == *.tar.gz ]] || fail "package must name a .deb or a .tar.gz"
    if [[ $package == *://* ]]; then
        curl --fail --silent --show-error --location --proto '=https' --retry 3 --max-time 600 \
            --output "$file" --url "$package" || fail "the package could not be fetched over https"
    else
        cp -- "$package" "$file" || fail "there is no package at $package"
    fi
    local wanted=${INPUT_PACKAGE_SHA256-}
    [[ -z $wanted || $(sha256sum <"$file") == "${wanted,,}  -" ]] ||
        fail "the package does not have the checksum in package-sha256"
    if [[ $name == *.deb ]]; then
        ((EUID == 0)) || sudo=(sudo)
        "${sudo[@]}" apt-get update -qq
        "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$file"
        program=/usr/bin/squads
    else
        tar -xzf "$file" -C "$folder" --strip-components=1
        program=$folder/bin/squads
    fi
}

checkout=$GITHUB_ACTION_PATH/../../..
if [[ -n ${INPUT_PACKAGE-} ]]; then
    install_package
elif program=$(command -v squads); then
    :
elif [[ -f $checkout/dev && -d $checkout/sdk/include/squads ]]; then
    bash "$checkout/dev" build
    program=$(realpath "$checkout/build/bin/squads")
else
    fail "squads is not installed, and this action is not in a checkout of it: give the input package"
fi

found=$("$program" version) || fail "$program does not start; its libraries may be missing"
wanted=${INPUT_VERSION:-latest}
[[ $wanted == latest || ${found#squads }. == "${wanted#v}".* ]] ||
    fail "squad-version is $wanted, but this is $found"
echo "Using $found"
dirname "$program" >>"$GITHUB_PATH"
