//! Finds the features that a file needs to meet the rules of source, once protoc has stripped them.

use std::iter::successors;

use super::{limits, naming, visibility};
use crate::descriptor::build::{Report, Rules};
use crate::descriptor::proto::FeatureSet;
use crate::descriptor::proto::feature_set::EnforceNamingStyle;
use crate::descriptor::proto::feature_set::proto_limits_feature::EnforceProtoLimits;
use crate::descriptor::proto::feature_set::visibility_feature::DefaultSymbolVisibility;
use crate::descriptor::{FileDescriptor, GenericDescriptor};
use crate::hash::HashMap;

/// The features to add to elements of `file`, so that its source compiles.
///
/// Stripping leaves an element's `features` set, even if it is then empty. A feature goes back to
/// the nearest such element, so that the source compiles to the same descriptor.
#[allow(clippy::mutable_key_type, reason = "a descriptor's hash reads none of its caches")]
pub(crate) fn stripped_features(
    file: &FileDescriptor,
) -> HashMap<GenericDescriptor<'_>, FeatureSet> {
    let mut needed = HashMap::<_, FeatureSet>::default();
    let root = GenericDescriptor::File(file);
    let report = &mut Report::new(file.to_proto(), Rules::Protoc);
    let mut breaks = |rule: fn(GenericDescriptor, &mut Report), element| {
        rule(element, report);
        report.finish().is_err()
    };
    // The file cannot tell which of its types others use, so it exports all if it may have done so.
    let may_have_exported = root
        .own_features()
        .is_some_and(|it| !it.has_default_symbol_visibility() && !it.has_enforce_naming_style());
    for element in file.elements() {
        let nearest =
            || successors(Some(element), |it| parent(*it)).find(|it| it.own_features().is_some());
        if breaks(naming::check, element) {
            let features = needed.entry(nearest().unwrap_or(root)).or_default();
            features.set_enforce_naming_style(EnforceNamingStyle::STYLE_LEGACY);
        }
        if breaks(limits::check, element) {
            // A file cannot set this feature.
            let owner = nearest().filter(|it| *it != root).unwrap_or(element);
            let features = needed.entry(owner).or_default();
            features.set_enforce_proto_limits(EnforceProtoLimits::LEGACY_NO_EXPLICIT_LIMITS);
        }
        if breaks(visibility::check_strict, element)
            || may_have_exported && visibility::is_local_by_default(element)
        {
            let features = needed.entry(root).or_default();
            features.set_default_symbol_visibility(DefaultSymbolVisibility::EXPORT_ALL);
        }
    }
    needed
}

/// The element from which `element` inherits its features.
fn parent(element: GenericDescriptor<'_>) -> Option<GenericDescriptor<'_>> {
    let scope = match element {
        GenericDescriptor::File(_) => return None,
        GenericDescriptor::Message(it) => it.get_containing_type().map(Into::into),
        GenericDescriptor::Field(it) if it.is_extension() => {
            it.get_extension_scope().map(Into::into)
        }
        GenericDescriptor::Field(it) => {
            Some(it.get_containing_oneof().map_or(it.get_containing_type().into(), Into::into))
        }
        GenericDescriptor::Oneof(it) => Some(it.get_containing_type().into()),
        GenericDescriptor::Enum(it) => it.get_containing_type().map(Into::into),
        GenericDescriptor::EnumValue(it) => Some(it.get_type().into()),
        GenericDescriptor::Service(_) => None,
        GenericDescriptor::Method(it) => Some(it.get_service().into()),
    };
    scope.or(Some(element.get_file().into()))
}
