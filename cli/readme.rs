//! Has no API: the libraries are `tilt2048-engine` and `tilt2048-enumerate`.
#![cfg_attr(doctest, doc = include_str!("../README.md"))]
