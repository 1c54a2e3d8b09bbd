//! The rules that are checked on source only. A descriptor set need not meet them, because the
//! features that switch them off have source retention and are stripped from it.
#![cfg_attr(not(feature = "compile"), allow(dead_code, reason = "only the compiler checks a file"))]

mod limits;
mod naming;
mod stripped;
mod support;
mod visibility;

pub(crate) use stripped::stripped_features;
#[cfg(feature = "compile")]
pub(crate) use support::check_available;

use crate::Problem;
use crate::descriptor::FileDescriptor;
use crate::descriptor::build::{Report, Rules};

pub(crate) fn check(file: &FileDescriptor) -> Result<(), Vec<Problem>> {
    let report = &mut Report::new(file.to_proto(), Rules::Protoc);
    for element in file.elements() {
        limits::check(element, report);
        naming::check(element, report);
        support::check(element, report);
        visibility::check(element, report);
    }
    report.finish()
}
