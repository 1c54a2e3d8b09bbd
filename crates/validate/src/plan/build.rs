//! Makes the plans for a type and for every type that it leads to.

use std::collections::HashMap;
use std::sync::Arc;

use protomirror::descriptor::{
    Descriptor, DescriptorPool, FieldDescriptor, GenericDescriptor, OneofDescriptor,
};
use protomirror::dynamic::DynamicBuilder;
use protomirror::prelude::*;
use protomirror::reflect::{MessageRef, ValueRef};
use protomirror::util::Step;
use protomirror::well_known::WellKnown;
use protomirror::{Error, ErrorKind, Result};
use protomirror_cel::{Environment, Expression, Type};

use super::options::{Planned, Rules, option, unknown};
use super::shape::{CelRule, FieldPlan, MessagePlan, OneofRule, ValuePlan};
use super::standard;
use crate::functions;
use crate::rule::Rule;

/// The numbers of `IGNORE_IF_ZERO_VALUE` and `IGNORE_ALWAYS`.
const IF_ZERO_VALUE: i32 = 1;
const ALWAYS: i32 = 3;

/// The plans, of which the first is that of `root`, and whether there is any rule among them.
pub(crate) fn build(root: &Descriptor) -> Result<(Vec<MessagePlan>, bool)> {
    let mut planner =
        Planner { root, types: Vec::new(), indexes: HashMap::new(), environment: None };
    let mut plans = Vec::new();
    planner.index_of(root);
    while let Some(next) = planner.types.get(plans.len()).cloned() {
        plans.push(planner.message(&next)?);
    }
    let (mut parents, mut have_rules) = (vec![Vec::new(); plans.len()], vec![false; plans.len()]);
    for (index, plan) in plans.iter().enumerate() {
        plan.fields
            .iter()
            .filter_map(|it| it.value.leads_to())
            .for_each(|child| parents[child].push(index));
    }
    let mut pending = Vec::from_iter((0..plans.len()).filter(|&it| plans[it].has_rules()));
    while let Some(index) = pending.pop() {
        have_rules[index] = true;
        pending.append(&mut parents[index]);
    }
    for plan in &mut plans {
        plan.fields.retain_mut(|it| it.value.prune(&have_rules) || it.required.is_some());
    }
    Ok((plans, have_rules[0]))
}

struct Planner<'a> {
    root: &'a Descriptor,
    /// The types that need a plan, in the order of their indexes.
    types: Vec<Descriptor>,
    indexes: HashMap<Descriptor, usize>,
    /// It is made for the first rule in CEL.
    environment: Option<Environment>,
}

/// Gives a fault in the rules of `element` its file and line.
fn at<'a, T>(element: impl Into<GenericDescriptor<'a>>, planned: Planned<T>) -> Result<T> {
    planned.map_err(|problem| {
        let element = element.into();
        let start = element.get_source_location().map(|it| it.start());
        let line = start.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default();
        let place = format!("{}{line}: {}", element.get_file().get_name(), element.get_full_name());
        Error::new(ErrorKind::DescriptorValidation, format!("{place}: {problem}"))
    })
}

fn rule(id: &str, message: impl Into<String>, path: Vec<Step>) -> Arc<Rule> {
    Arc::new(Rule { id: id.to_owned(), message: message.into(), path })
}

fn is_true(value: Option<ValueRef<'_>>) -> bool {
    value == Some(ValueRef::Bool(true))
}

fn ignore_of(rules: &Rules<'_>) -> Planned<Option<i32>> {
    match rules.get("ignore") {
        Some(ValueRef::Enum(_, number)) if ![0, IF_ZERO_VALUE, ALWAYS].contains(&number) => {
            Err(format!("the way {number} to ignore is not known to this version"))
        }
        Some(ValueRef::Enum(_, number)) => Ok(Some(number)),
        _ => Ok(None),
    }
}

impl Planner<'_> {
    fn index_of(&mut self, message_type: &Descriptor) -> usize {
        *self.indexes.entry(message_type.clone()).or_insert_with(|| {
            self.types.push(message_type.clone());
            self.types.len() - 1
        })
    }

    fn message(&mut self, of: &Descriptor) -> Result<MessagePlan> {
        let (cel, oneofs, fields) = Default::default();
        let mut plan = MessagePlan { message_type: of.clone(), cel, oneofs, fields };
        let options = of.get_options().as_message_ref();
        for name in ["validate.disabled", "validate.ignored"] {
            if is_true(at(of, option(options, name))?) {
                return Ok(plan);
            }
        }
        at(of, self.message_rules(options, &mut plan))?;
        // A field in a rule about several is passed over when it is not set.
        let grouped = Vec::from_iter(plan.oneofs.iter().flat_map(|it| it.fields.clone()));
        for oneof in of.get_oneofs() {
            plan.oneofs.extend(at(oneof, oneof_rule(oneof))?);
        }
        for field in of.get_fields() {
            plan.fields.extend(at(field, self.field(field, grouped.contains(field)))?);
        }
        Ok(plan)
    }

    fn message_rules(&mut self, options: MessageRef<'_>, plan: &mut MessagePlan) -> Planned<()> {
        let Some(rules) = option(options, "buf.validate.message")? else { return Ok(()) };
        let rules = Rules::new(rules, Vec::new())?.only(&["cel", "cel_expression", "oneof"])?;
        let of = &plan.message_type;
        for (_, id, message, source) in custom_rules(&rules)? {
            plan.cel.push(self.cel(
                rule(id, message, Vec::new()),
                source,
                Type::of_message(of),
                of,
                None,
            )?);
        }
        for oneof in rules.list("oneof") {
            let oneof = Rules::new(oneof, Vec::new())?.only(&["fields", "required"])?;
            let names = Vec::from_iter(oneof.list("fields").filter_map(ValueRef::as_str));
            let find = |(at, name): (usize, &&str)| match of.find_field_by_name(name) {
                Some(_) if names[..at].contains(name) => {
                    Err(format!("a oneof rule has {name} twice"))
                }
                found => found
                    .cloned()
                    .ok_or_else(|| format!("a oneof rule names {name:?}, which is no field")),
            };
            let fields: Vec<_> = names.iter().enumerate().map(find).collect::<Planned<_>>()?;
            if fields.is_empty() {
                return Err("a oneof rule names no field".into());
            }
            let broken = |message| Some(rule("message.oneof", message, Vec::new()));
            let if_none = broken(format!("one of {} must be set", names.join(", ")))
                .filter(|_| oneof.flag("required"));
            let if_several = broken(format!("only one of {} can be set", names.join(", ")));
            plan.oneofs.push(OneofRule { oneof: None, fields, if_none, if_several });
        }
        Ok(())
    }

    /// The plan for a field, unless it is always ignored.
    fn field(&mut self, field: &FieldDescriptor, is_grouped: bool) -> Planned<Option<FieldPlan>> {
        let options = field.get_options().as_message_ref();
        // Of a field that has both kinds, as during a migration, the newer rules count.
        let rules = option(options, "buf.validate.field")?.or(option(options, "validate.rules")?);
        let rules = rules.map(|it| Rules::new(it, Vec::new())).transpose()?;
        let Some(mut value) = self.value(field, field.is_repeated(), rules.as_ref())? else {
            return Ok(None);
        };
        let ignore = rules.as_ref().map(ignore_of).transpose()?.flatten();
        // The older rules have `required` among those of each kind of message.
        let holders = rules.iter().flat_map(|it| {
            let typed = ["message", "any", "duration", "timestamp"]
                .map(|name| it.child(name).ok().flatten());
            typed.into_iter().flatten().chain([it.clone()])
        });
        let holder = holders.into_iter().find(|it| it.flag("required"));
        let is_unchosen =
            |it: &Rules<'_>| it.are_legacy() && field.get_containing_oneof().is_some();
        let required = holder
            .filter(|it| !is_unchosen(it))
            .map(|it| rule("required", "value is required", it.path_to("required")));
        let is_optional =
            field.has_presence() || value.ignores_zero || (is_grouped && ignore.is_none());
        // With presence, a zero that is set counts as a value, except by the older rules.
        value.ignores_zero &= rules.is_some_and(|it| it.are_legacy());
        Ok(Some(FieldPlan {
            field: field.clone(),
            required,
            is_optional,
            is_sensitive: field.is_sensitive(),
            value,
        }))
    }

    /// The plan for all of a list or a map if `is_collection`, and else for one value of `field`. It is
    /// `None` if the value is always ignored.
    fn value(
        &mut self,
        field: &FieldDescriptor,
        is_collection: bool,
        rules: Option<&Rules<'_>>,
    ) -> Planned<Option<ValuePlan>> {
        let ignore = rules.map(ignore_of).transpose()?.flatten();
        if ignore == Some(ALWAYS) {
            return Ok(None);
        }
        let mut plan =
            ValuePlan { ignores_zero: ignore == Some(IF_ZERO_VALUE), ..Default::default() };
        let this = if is_collection { Type::of_field(field) } else { Type::of_element(field) };
        let (owner, mut typed, mut skips_child) = (field.get_containing_type(), None, false);
        if let Some(rules) = rules {
            for (path, id, message, source) in custom_rules(rules)? {
                plan.cel.push(self.cel(
                    rule(id, message, path),
                    source,
                    this.clone(),
                    owner,
                    None,
                )?);
            }
            for (member, _) in rules.message.get_all_fields() {
                match member.get_name() {
                    "cel" | "cel_expression" | "required" | "ignore" => {}
                    "message" if rules.are_legacy() => {
                        skips_child = rules.child("message")?.is_some_and(|it| it.flag("skip"))
                    }
                    // protoc-gen-validate takes `any.required` on any message, and Envoy relies on it.
                    kind @ ("any" | "duration" | "timestamp")
                        if rules.are_legacy()
                            && field.get_message_type().is_some()
                            && !is_collection
                            && rules
                                .child(kind)?
                                .is_some_and(|it| it.only(&["required"]).is_ok()) => {}
                    kind if member.get_containing_oneof().is_some() => {
                        plan.is_wrapped = check_kind(kind, field, is_collection)?;
                        typed = rules.child(kind)?.map(|it| (kind, it));
                    }
                    _ => return Err(unknown(member)),
                }
            }
        }
        if let Some((kind, rules)) = &typed {
            plan.ignores_zero |= rules.flag("ignore_empty");
            self.typed_rules(kind, rules, &this, owner, &mut plan)?;
        }
        let mut inner = |field, name| {
            let rules = typed.as_ref().map(|it| it.1.child(name)).transpose()?.flatten();
            self.value(field, false, rules.as_ref()).map(|it| it.map(Box::new))
        };
        match field.get_map_key_field().zip(field.get_map_value_field()) {
            Some((key, value)) if is_collection => {
                (plan.keys, plan.elements) = (inner(key, "keys")?, inner(value, "values")?)
            }
            None if is_collection => plan.elements = inner(field, "items")?,
            _ => {
                plan.child =
                    field.get_message_type().filter(|_| !skips_child).map(|it| self.index_of(it))
            }
        }
        if typed.is_some_and(|it| it.1.flag("unique"))
            && matches!(Type::of_element(field), Type::Message(_) | Type::List(_) | Type::Map(..))
        {
            return Err("unique is for lists of scalars".into());
        }
        Ok(Some(plan))
    }

    /// Adds the standard and the predefined rules of one `kind`, such as `string`.
    fn typed_rules(
        &mut self,
        kind: &str,
        rules: &Rules<'_>,
        this: &Type,
        owner: &Descriptor,
        plan: &mut ValuePlan,
    ) -> Planned<()> {
        for (member, value) in rules.message.get_all_fields() {
            if !member.is_extension() {
                plan.checks.extend(standard::checks(kind, rules, member, value)?);
                continue;
            }
            let predefined =
                option(member.get_options().as_message_ref(), "buf.validate.predefined")?;
            let predefined = Rules::new(predefined.ok_or_else(|| unknown(member))?, Vec::new())?
                .only(&["cel"])?;
            for (_, id, message, source) in custom_rules(&predefined)? {
                let path = [&rules.path[..], &[Step::Field(member.clone())]].concat();
                plan.cel.push(self.cel(
                    rule(id, message, path),
                    source,
                    this.clone(),
                    owner,
                    Some((rules.message, member)),
                )?);
            }
        }
        Ok(())
    }

    fn cel(
        &mut self,
        rule: Arc<Rule>,
        source: &str,
        this: Type,
        owner: &Descriptor,
        parameters: Option<(MessageRef<'_>, &FieldDescriptor)>,
    ) -> Planned<CelRule> {
        let mut variables = vec![("this", this), ("now", Type::Timestamp)];
        if let Some((rules, member)) = parameters {
            variables.extend([
                ("rules", Type::of_message(rules.get_descriptor_for_type())),
                ("rule", Type::of_field(member)),
            ]);
        }
        let fail =
            |problem: &dyn std::fmt::Display| format!("in the rule {:?}: {problem}", rule.id);
        let environment =
            self.environment().map_err(|it| fail(&it))?.container(owner.get_file().get_package());
        let expression =
            Expression::compile_in(&environment, source, &variables).map_err(|it| fail(&it))?;
        let of = expression.result_type();
        if !matches!(of, Type::Bool | Type::String | Type::Dyn) {
            return Err(fail(&format_args!("expected a bool or a string, but it gives {of}")));
        }
        let parameters = parameters.map(|(rules, member)| {
            (DynamicBuilder::from(rules).into_partial_message(), member.clone())
        });
        let reads_now = expression.paths_read(1).next().is_some();
        Ok(CelRule { expression, rule, reads_now, parameters })
    }

    fn environment(&mut self) -> Result<Environment> {
        if let Some(made) = &self.environment {
            return Ok(made.clone());
        }
        let mut pool = DescriptorPool::new();
        pool.add_file(self.root.get_file())?;
        Ok(self
            .environment
            .insert(Environment::new(&pool).with_functions(functions::declare)?)
            .clone())
    }
}

/// The path, id, message and source of a rule in CEL.
type CustomRule<'a> = (Vec<Step>, &'a str, String, &'a str);

fn custom_rules<'a>(rules: &Rules<'a>) -> Planned<Vec<CustomRule<'a>>> {
    let mut found = Vec::new();
    for name in ["cel_expression", "cel"] {
        for (index, value) in rules.list(name).enumerate() {
            let (id, message, source) = match value.as_str() {
                Some(source) => (source, "", source),
                None => {
                    let rule =
                        Rules::new(value, Vec::new())?.only(&["id", "message", "expression"])?;
                    (rule.text("id"), rule.text("message"), rule.text("expression"))
                }
            };
            let message = if message.is_empty() {
                format!("\"{source}\" returned false")
            } else {
                message.to_owned()
            };
            found.push((
                [rules.path_to(name), vec![Step::Index(index)]].concat(),
                id,
                message,
                source,
            ));
        }
    }
    Ok(found)
}

fn oneof_rule(oneof: &OneofDescriptor) -> Planned<Option<OneofRule>> {
    let options = oneof.get_options().as_message_ref();
    let rules = option(options, "buf.validate.oneof")?
        .map(|it| Rules::new(it, Vec::new())?.only(&["required"]));
    let is_required = rules.transpose()?.is_some_and(|it| it.flag("required"))
        || is_true(option(options, "validate.required")?);
    Ok(is_required.then(|| OneofRule {
        oneof: Some(oneof.clone()),
        fields: oneof.get_fields().to_vec(),
        if_none: Some(rule("required", "exactly one field is required in oneof", Vec::new())),
        if_several: None,
    }))
}

/// Fails unless rules of this `kind` fit the value. Returns whether they are for a wrapper's content.
fn check_kind(kind: &str, field: &FieldDescriptor, is_collection: bool) -> Planned<bool> {
    let message_type = field.get_message_type();
    let well_known = message_type.and_then(WellKnown::of).filter(|_| !is_collection);
    let wanted = match (well_known, message_type) {
        _ if is_collection && field.is_map_field() => "map",
        _ if is_collection => "repeated",
        (Some(WellKnown::Any), _) => "any",
        (Some(WellKnown::Duration), _) => "duration",
        (Some(WellKnown::Timestamp), _) => "timestamp",
        (Some(WellKnown::FieldMask), _) => "field_mask",
        (Some(WellKnown::Wrapper), Some(wrapper)) => wrapper.get_fields()[0].get_type().keyword(),
        _ => field.get_type().keyword(),
    };
    match kind == wanted {
        true => Ok(well_known == Some(WellKnown::Wrapper)),
        false => Err(format!("rules for {kind} do not fit its type, which is {wanted}")),
    }
}
