//! `feature_support`: the editions in which an option or one of its values may be used.

use crate::descriptor::build::Report;
use crate::descriptor::proto::Edition;
use crate::descriptor::proto::field_options::FeatureSupport;
use crate::descriptor::source::tag;
use crate::descriptor::{FieldDescriptor, GenericDescriptor};

/// Whether the option or value `name` may be used in `edition`.
pub(crate) fn check_available(
    name: &str,
    support: &FeatureSupport,
    edition: Edition,
) -> Result<(), String> {
    if (edition as i32) < support.edition_introduced() as i32 {
        return Err(format!("{name} needs {:?} or later.", support.edition_introduced()));
    }
    if support.has_edition_removed() && edition as i32 >= support.edition_removed() as i32 {
        let (removed, advice) = (support.edition_removed(), support.removal_error());
        return Err(format!("{name} was removed in {removed:?}. {advice}").trim_end().to_owned());
    }
    Ok(())
}

/// Checks that the editions in an option's own `feature_support` are consistent.
pub(super) fn check(element: GenericDescriptor, report: &mut Report) {
    let verdict = match element {
        GenericDescriptor::Field(field) => check_field(field),
        GenericDescriptor::EnumValue(value) => {
            value.to_proto().options.feature_support.as_ref().map_or(Ok(()), check_lifetime)
        }
        _ => Ok(()),
    };
    if let Err(fault) = verdict {
        report.add(element, &[tag::NAME], format!("The feature_support {fault}."));
    }
}

fn check_lifetime(support: &FeatureSupport) -> Result<(), &'static str> {
    let introduced = support.edition_introduced() as i32;
    let deprecated = support.edition_deprecated.map(|edition| edition.value());
    let removed = support.edition_removed.map(|edition| edition.value());
    if deprecated.into_iter().chain(removed).any(|edition| edition < introduced)
        || deprecated.zip(removed).is_some_and(|(deprecated, removed)| deprecated >= removed)
    {
        Err("must be introduced, deprecated and removed in that order")
    } else if deprecated.is_some() != support.has_deprecation_warning() {
        Err("needs edition_deprecated and deprecation_warning together")
    } else if removed.is_some() != support.has_removal_error() && removed != Some(introduced) {
        Err("needs edition_removed and removal_error together")
    } else {
        Ok(())
    }
}

fn check_field(field: &FieldDescriptor) -> Result<(), &'static str> {
    let Some(outer) = field.to_proto().options.feature_support.as_ref() else { return Ok(()) };
    check_lifetime(outer)?;
    let values = field.get_enum_type().into_iter().flat_map(|it| it.get_values());
    for inner in values.filter_map(|value| value.to_proto().options.feature_support.as_ref()) {
        let editions = |support: &FeatureSupport| {
            [support.edition_introduced, support.edition_deprecated, support.edition_removed]
                .map(|edition| edition.map(|edition| edition.value()))
        };
        let precedes = |a: Option<i32>, b: Option<i32>| a.zip(b).is_some_and(|(a, b)| a < b);
        let ([start, deprecated, end], [from, outer_deprecated, to]) =
            (editions(inner), editions(outer));
        if precedes(start, from) || precedes(outer_deprecated, deprecated) || precedes(to, end) {
            return Err("of an enum value reaches beyond that of this field");
        }
        check_lifetime(&FeatureSupport {
            edition_introduced: inner.edition_introduced.or(outer.edition_introduced),
            edition_deprecated: inner.edition_deprecated.or(outer.edition_deprecated),
            edition_removed: inner.edition_removed.or(outer.edition_removed),
            deprecation_warning: inner
                .deprecation_warning
                .clone()
                .or(outer.deprecation_warning.clone()),
            removal_error: inner.removal_error.clone().or(outer.removal_error.clone()),
            ..Default::default()
        })?;
    }
    Ok(())
}
