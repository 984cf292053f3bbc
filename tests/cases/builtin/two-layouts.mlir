// RUN: transformd opt -verify-diagnostics -split-input-file
// expected-error @below {{at most one data layout attribute}}
// expected-note @below {{'dlti.dl_spec' is a data layout attribute}}
// expected-note @below {{'x.spec' is a data layout attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<>, x.spec = #dlti.dl_spec<>} {}

// -----

module {
  // expected-error @below {{at most one data layout attribute}}
  // expected-note @below {{'x.a' is a data layout attribute}}
  // expected-note @below {{'x.b' is a data layout attribute}}
  // expected-note @below {{'x.c' is a data layout attribute}}
  module attributes {x.a = #dlti.dl_spec<>, x.b = #dlti.dl_spec<>, x.c = #dlti.dl_spec<>} {}
}
