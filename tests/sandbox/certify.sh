#!/bin/sh
# Makes, in this folder, an authority and its certificate for model.example.
set -eu
make() {
    name=$1
    shift
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
        -keyout "$name.key" -out "$name.pem" "$@"
}
make authority -subj /CN=authority
make model -subj /CN=model.example -CA authority.pem -CAkey authority.key \
    -addext subjectAltName=DNS:model.example -addext basicConstraints=CA:FALSE
