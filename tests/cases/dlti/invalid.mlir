// RUN: transformd opt -split-input-file -verify-diagnostics

// expected-error @below {{repeated DLTI key: "a"}}
module attributes {dlti.map = #dlti.map<"a" = 1, "a" = 2>} {}

// -----

// expected-error @below {{empty string as DLTI key}}
module attributes {dlti.map = #dlti.map<"" = 1>} {}

// -----

// expected-error @below {{is not a DLTI device spec}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<"a" = 1>} {}

// -----

// expected-error @below {{expected to be a #dlti.dl_spec}}
module attributes {dlti.dl_spec = 1} {}

// -----

// expected-error @below {{either 'big' or 'little'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "x">} {}

// -----

// expected-error @below {{expected a dense i64 elements attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<i32 = 1>} {}
