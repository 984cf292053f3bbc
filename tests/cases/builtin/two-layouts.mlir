// RUN: transformd opt -verify-diagnostics
// REFERENCE: differs, since it reports the error and then goes on
// expected-error @below {{at most one data layout attribute}}
// expected-note @below {{'dlti.dl_spec' is a data layout attribute}}
// expected-note @below {{'x.spec' is a data layout attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<>, x.spec = #dlti.dl_spec<>} {}
