//! A store for any type of resource, driven by options and field masks. A port of Crud.java.

use std::collections::BTreeMap;

use protomirror::descriptor::{Descriptor, FieldDescriptor};
use protomirror::prelude::*;
use protomirror::reflect::{Value, ValueRef};
use protomirror::util::field_mask::{self, MergeOptions};
use protomirror::well_known::{FieldMask, Timestamp, any, durations, timestamps};
use protomirror::{Error, ErrorKind, Result, json, text};
use protomirror_protos::lending::{
    BEHAVIOR, Behavior, Book, Card, Change, LIMITS, Metadata, MetadataBuilder, RESOURCE, Resource,
    book, change,
};

struct Repository<M> {
    resource: &'static Resource,
    type_: &'static Descriptor,
    id_field: &'static FieldDescriptor,
    metadata_field: &'static FieldDescriptor,
    rows: BTreeMap<String, M>,
    log: Vec<Change>,
    clock: Timestamp,
}

impl<M: GeneratedMessage> Repository<M> {
    fn new() -> Result<Self> {
        let type_ = M::get_descriptor();
        let resource = type_.get_options().get_extension(&RESOURCE);
        Ok(Self {
            resource,
            type_,
            id_field: type_.find_field_by_name(resource.get_id_field()).unwrap(),
            metadata_field: type_.find_field_by_name("metadata").unwrap(),
            rows: BTreeMap::new(),
            log: Vec::new(),
            clock: timestamps::from_seconds(1_700_000_000)?,
        })
    }

    fn create(&mut self, input: &M) -> Result<M> {
        let mut builder = input.to_builder();
        for field in self.type_.get_fields() {
            if has(field, Behavior::OUTPUT_ONLY) {
                builder.clear_field(field)?;
            }
        }
        let name = self.name_of(&builder)?;
        if self.rows.contains_key(&name) {
            return Err(illegal_argument(format!("{name} exists")));
        }
        let metadata: &mut MetadataBuilder =
            builder.get_field_builder(self.metadata_field)?.downcast_mut().unwrap();
        metadata.set_created(&self.clock);
        self.save(change::Kind::CREATE, FieldMask::get_default_instance(), builder)
    }

    fn get(&self, name: &str) -> Result<&M> {
        self.rows.get(name).ok_or_else(|| illegal_argument(format!("{name} is not found")))
    }

    fn update(&mut self, patch: &M, mask: &FieldMask) -> Result<M> {
        if !field_mask::is_valid(self.type_, mask) {
            return Err(illegal_argument(format!("bad mask {}", field_mask::to_string(mask))));
        }
        for path in mask.get_paths_list() {
            let field = self.type_.find_field_by_name(path.split('.').next().unwrap()).unwrap();
            if has(field, Behavior::IMMUTABLE) || has(field, Behavior::OUTPUT_ONLY) {
                return Err(illegal_argument(format!("{path} cannot be updated")));
            }
        }
        let mut builder = self.get(&self.name_of(patch)?)?.to_builder();
        field_mask::merge_with(
            mask,
            patch,
            &mut builder,
            MergeOptions::new().replace_repeated_fields(true),
        )?;
        self.save(change::Kind::UPDATE, &field_mask::normalize(mask), builder)
    }

    fn modify(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut M::Builder) -> &mut M::Builder,
    ) -> Result<M> {
        let before = self.get(name)?;
        let mut builder = before.to_builder();
        edit(&mut builder);
        let mut changed = FieldMask::new_builder();
        for field in self.type_.get_fields() {
            if before.get_field(field)? != builder.get_field(field)? {
                changed.add_paths(field.get_name());
            }
        }
        self.update(&builder.build()?, &changed.finish())
    }

    fn delete(&mut self, name: &str) -> Result<()> {
        self.get(name)?;
        self.rows.remove(name);
        self.log.push(Change::new_builder().set_kind(change::Kind::DELETE).set_name(name).finish());
        Ok(())
    }

    fn list(&self, field_name: &str, wanted: Value, read_mask: &FieldMask) -> Result<Vec<M>> {
        let field = self.type_.find_field_by_name(field_name).unwrap();
        let mut found = Vec::new();
        for row in self.rows.values() {
            let value = row.get_field(field)?.to_value();
            if if let Value::List(list) = &value { list.contains(&wanted) } else { value == wanted }
            {
                found.push(field_mask::trim_generated(read_mask, row)?);
            }
        }
        Ok(found)
    }

    fn save(
        &mut self,
        kind: change::Kind,
        fields: &FieldMask,
        mut builder: M::Builder,
    ) -> Result<M> {
        validate(&builder, "")?;
        self.clock = timestamps::add(&self.clock, durations::from_millis(1500)?)?;
        let old: &Metadata = builder.get_field(self.metadata_field)?.downcast_ref().unwrap();
        builder.set_field(
            self.metadata_field,
            old.to_builder().set_updated(&self.clock).set_revision(old.get_revision() + 1).finish(),
        )?;
        let saved = builder.build()?;
        self.rows.insert(self.name_of(&saved)?, saved.clone());
        self.log.push(
            Change::new_builder()
                .set_kind(kind)
                .set_name(self.name_of(&saved)?)
                .set_fields(fields)
                .set_after(any::pack(&saved))
                .finish(),
        );
        Ok(saved)
    }

    fn name_of(&self, row: &dyn MessageOrBuilder) -> Result<String> {
        Ok(format!(
            "{}/{}",
            self.resource.get_collection(),
            row.get_field(self.id_field)?.to_unquoted_string()
        ))
    }
}

fn illegal_argument(message: String) -> Error {
    Error::new(ErrorKind::IllegalArgument, message)
}

fn has(field: &FieldDescriptor, behavior: Behavior) -> bool {
    field.get_options().get_extension(&BEHAVIOR).contains(&behavior.into())
}

fn validate(message: &dyn MessageOrBuilder, prefix: &str) -> Result<()> {
    for field in message.get_descriptor_for_type().get_fields() {
        let path = format!("{prefix}{}", field.get_name());
        if has(field, Behavior::REQUIRED) && !message.has_field(field)? {
            return Err(illegal_argument(format!("{path} is required")));
        }
        let value = message.get_field(field)?;
        if let ValueRef::Message(child) = value
            && message.has_field(field)?
        {
            validate(&child, &format!("{path}."))?;
        }
        if field.get_options().has_extension(&LIMITS) {
            let limits = field.get_options().get_extension(&LIMITS);
            let size = size_of(value)?;
            if size < limits.get_min() || (limits.has_max() && size > limits.get_max()) {
                return Err(illegal_argument(format!(
                    "{path} is outside {}",
                    text::short_debug_string(limits)
                )));
            }
        }
    }
    Ok(())
}

fn size_of(value: ValueRef<'_>) -> Result<i64> {
    match value {
        ValueRef::String(text) => Ok(text.len() as i64),
        ValueRef::List(list) => Ok(list.len() as i64),
        ValueRef::I32(number) => Ok(number.into()),
        _ => value.try_into(),
    }
}

fn show(label: &str, result: Result<impl MessageOrBuilder>) {
    match result {
        Ok(message) => println!("{label}: {}", text::short_debug_string(message)),
        Err(refusal) => println!("{label} fails: {}", refusal.message()),
    }
}

fn main() -> Result<()> {
    let mut books = Repository::<Book>::new()?;
    let tides = Book::new_builder()
        .set_isbn("100")
        .set_title("Tides")
        .set_genre(book::Genre::SCIENCE)
        .set_pages(210)
        .add_all_tags(["sea", "moon"])
        .put_copies("north", 2)
        .set_imprint(book::Imprint::new_builder().set_name("Gull").set_year(1988))
        .set_metadata(Metadata::new_builder().set_revision(99))
        .finish();
    show("create", books.create(&tides));
    show("again", books.create(&tides));
    show("untitled", books.create(&tides.to_builder().set_isbn("101").clear_title().finish()));
    let mut sequel = Book::new_builder();
    sequel.set_isbn("102").set_title("Waves").set_pages(90);
    sequel
        .set_genre(tides.get_genre())
        .add_all_tags(tides.get_tags_list())
        .put_all_copies(tides.get_copies_map());
    show("sequel", books.create(&sequel.set_imprint(tides.get_imprint()).finish()));

    let mut patch = Book::new_builder();
    patch.set_isbn("100").set_pages(240).add_tags("salt");
    patch.get_imprint_builder().set_year(1066);
    for paths in ["tags,pages", "imprint.year", "isbn", "colour"] {
        show(
            &format!("update {paths}"),
            books.update(&patch.build()?, &field_mask::from_string(paths)),
        );
    }
    let poetry: book::Genre = "POETRY".parse()?;
    show("modify", books.modify("books/102", |book| book.set_genre(poetry).put_copies("south", 1)));
    for genre in [book::Genre::POETRY, book::Genre::SCIENCE] {
        for book in
            books.list("genre", genre.into(), &field_mask::from_string("title,imprint.name"))?
        {
            println!("{genre}: {} from {}", book.get_title(), book.get_imprint().get_name());
        }
    }
    books.delete("books/100")?;
    show("deleted", books.get("books/100"));

    let mut cards = Repository::<Card>::new()?;
    let card = Card::new_builder()
        .set_number(1001)
        .add_interests(book::Genre::POETRY)
        .add_interests_value(2)
        .add_fines(30)
        .finish();
    show("card", cards.create(&card));
    show("low card", cards.create(&card.to_builder().set_number(5).finish()));
    show("fined", cards.modify("cards/1001", |it| it.add_all_fines(card.get_fines_list())));
    println!(
        "owing 30: {}",
        cards.list("fines", 30_i64.into(), &field_mask::from_string("number"))?[0].get_number()
    );

    let types = json::TypeRegistry::from_iter([Book::get_descriptor()]);
    let printer = json::printer().using_type_registry(&types).omitting_insignificant_whitespace();
    for change in &books.log {
        println!("{}", printer.print(change)?);
    }
    let last: Card = any::unpack(cards.log[cards.log.len() - 1].get_after())?;
    println!("last change at {}", timestamps::to_string(last.get_metadata().get_updated())?);
    Ok(())
}
