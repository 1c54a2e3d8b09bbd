//! The flags that say what counts as a difference.

use protomirror::descriptor::FieldDescriptor;
use protomirror::util::{Differencer, FieldPath, ListComparison, Tolerance};

use crate::failure::{Failure, Outcome};
use crate::schema::Subject;

#[derive(clap::Args)]
#[command(next_help_heading = "Comparison")]
pub struct RuleArgs {
    /// Ignore what lies at and below a path, such as items[*].time
    #[arg(long, value_name = "PATH")]
    ignore: Vec<String>,
    /// Take an unset field as equal to one that is set to its default
    #[arg(long)]
    ignore_presence: bool,
    /// Ignore the order of this list
    #[arg(long, value_name = "PATH")]
    unordered: Vec<String>,
    /// Pair the records by these fields wherever they stand, or the messages of the list at PATH
    #[arg(long, value_name = "[PATH=]KEY[,KEY]")]
    key: Vec<String>,
    /// Line up equal elements in the other lists, so that one insertion is one difference
    #[arg(long)]
    align: bool,
    /// List every difference, even when very many of them have long paths
    #[arg(long)]
    all: bool,
    /// Take floats as equal if they are at most this far apart
    #[arg(long, value_name = "MARGIN", value_parser = parse_amount)]
    tolerance: Option<f64>,
    /// Take floats as equal if they are at most this fraction of the greater apart
    #[arg(long, value_name = "FRACTION", value_parser = parse_amount)]
    relative_tolerance: Option<f64>,
}

fn parse_amount(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&amount| amount >= 0.0).ok_or("expected a number from 0 up")
}

impl RuleArgs {
    pub fn has_record_keys(&self) -> bool {
        self.key.iter().any(|it| !it.contains('='))
    }

    /// The paths by which records are paired.
    pub fn record_keys(&self, Subject { schema, root }: &Subject) -> Outcome<Vec<FieldPath>> {
        let keys = self.key.iter().filter(|it| !it.contains('=')).flat_map(|it| it.split(','));
        keys.map(|key| schema.path(root, key)).collect()
    }

    pub fn differencer<'s>(
        &self,
        Subject { schema, root }: &'s Subject,
    ) -> Outcome<Differencer<'s>> {
        let mut rules = Differencer::new().using_type_registry(&schema.types);
        rules = rules.using_extension_registry(&schema.extensions);
        if self.ignore_presence {
            rules = rules.ignoring_presence();
        }
        if self.all {
            rules = rules.listing_all();
        }
        if self.align {
            rules = rules.comparing_lists(ListComparison::Aligned);
        }
        if self.tolerance.or(self.relative_tolerance).is_some() {
            let (fraction, margin) = (self.relative_tolerance, self.tolerance);
            rules = rules
                .with_tolerance(Tolerance::new(fraction.unwrap_or(0.0), margin.unwrap_or(0.0)));
        }
        for path in &self.ignore {
            rules = rules.ignoring_path(schema.path(root, path)?);
        }
        let list_at = |path: &str| -> Outcome<FieldDescriptor> {
            let field = schema.path(root, path)?.field().cloned();
            field.ok_or_else(|| Failure::usage(format_args!("{path} names no field")))
        };
        for path in &self.unordered {
            rules = rules
                .comparing_list(&list_at(path)?, ListComparison::Set)
                .map_err(Failure::usage)?;
        }
        for (path, keys) in self.key.iter().filter_map(|it| it.rsplit_once('=')) {
            let refuse = || {
                Failure::usage(format_args!("expected a list of messages=KEY, found {path}={keys}"))
            };
            let list = list_at(path)?;
            let element_type = list.get_message_type().ok_or_else(refuse)?;
            let keys: Outcome<Vec<_>> =
                keys.split(',').map(|key| schema.path(element_type, key)).collect();
            rules = rules.comparing_list_by_key(&list, keys?).map_err(Failure::usage)?;
        }
        Ok(rules)
    }
}
