//! Finds what a .proto file imports and declares, from its tokens alone.

use super::lexer::{Kind, Lexer, Token};
use super::literal::append_string;

/// The package, imports and declared names of one .proto file.
///
/// An outline needs none of the file's imports, and costs a fraction of compiling it. It is for
/// finding the file that declares a type. A file with errors has one too, as far as it can be read.
///
/// ```
/// use protomirror::compile::Outline;
///
/// let outline = Outline::of(r#"
///     package shop;
///     import "money.proto";  // import "old.proto";
///     message Order { enum Status { OPEN = 0; } }
/// "#);
/// assert_eq!(outline.imports, ["money.proto"]);
/// assert_eq!(outline.declarations, ["shop.Order", "shop.Order.Status"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outline {
    /// The package, or an empty string if the file has none.
    pub package: String,
    /// The imported files in their order, with the public, weak and option imports.
    pub imports: Vec<String>,
    /// The full names of the messages, groups, enums, extensions, services and methods, in order.
    pub declarations: Vec<String>,
    /// The types that the file extends, spelled as in its `extend` blocks.
    pub extendees: Vec<String>,
}

/// What a pair of braces encloses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Block {
    /// The file, a message, a group or a oneof.
    Types,
    Extend,
    Service,
    /// An enum, a method or an option's value, in which nothing that an outline lists is declared.
    Opaque,
}

/// Blocks below this depth are passed over, which bounds the length of a full name. The parser
/// refuses such a file.
const MAX_DEPTH: usize = 100;

impl Outline {
    /// The outline of `source`, which is UTF-8 apart from its comments and strings.
    pub fn of(source: impl AsRef<[u8]>) -> Self {
        let (mut outline, mut lexer) = (Self::default(), Lexer::new(source.as_ref()));
        // Each open block, with the length that `scope` had before it.
        let (mut blocks, mut scope) = (Vec::<(Block, usize)>::new(), String::new());
        let mut tokens = Vec::new();
        while let Some(end) = read_statement(&mut lexer, &mut tokens) {
            let block = match blocks.last() {
                _ if blocks.len() > MAX_DEPTH => Block::Opaque,
                Some(&(block, _)) => block,
                None => Block::Types,
            };
            let (name, opened) = outline.statement(&tokens, block, blocks.is_empty(), end == b'{');
            outline.declarations.extend(name.map(|name| format!("{scope}{name}")));
            if end == b'{' {
                blocks.push((opened, scope.len()));
                scope.extend(name.into_iter().flat_map(|name| [name, "."]));
            } else if end == b'}' {
                scope.truncate(blocks.pop().map_or(0, |(_, len)| len));
            }
        }
        // The package may come after the declarations.
        if !outline.package.is_empty() {
            for name in &mut outline.declarations {
                *name = format!("{}.{name}", outline.package);
            }
        }
        outline
    }

    /// Records a package, an import or an extendee. Gives the name that the statement declares, and
    /// the kind of block that follows if it `has_body`.
    fn statement<'s>(
        &mut self,
        tokens: &[Token<'s>],
        block: Block,
        is_top_level: bool,
        has_body: bool,
    ) -> (Option<&'s str>, Block) {
        let word = |at: usize| {
            let token = tokens.get(at).filter(|it| it.kind == Kind::Identifier)?;
            str::from_utf8(token.text).ok()
        };
        let rest = || tokens[1..].iter().filter_map(|it| str::from_utf8(it.text).ok()).collect();
        let first = usize::from(matches!(word(0), Some("export" | "local")) && tokens.len() == 3);
        match (block, word(first), has_body) {
            (Block::Opaque, ..) | (_, Some("option"), _) => {}
            (Block::Service, Some("rpc"), _) => return (word(1), Block::Opaque),
            (Block::Service, ..) => {}
            (_, Some("package"), false) if is_top_level => self.package = rest(),
            (_, Some("import"), false) if is_top_level => {
                let mut name = Vec::new();
                let strings = tokens.iter().filter(|it| it.kind == Kind::String);
                strings.for_each(|it| append_string(it.text, &mut name));
                self.imports.push(String::from_utf8_lossy(&name).into_owned());
            }
            (_, Some("message"), true) => return (word(first + 1), Block::Types),
            (_, Some("enum"), true) => return (word(first + 1), Block::Opaque),
            (_, Some("service"), true) => return (word(1), Block::Service),
            (_, Some("oneof"), true) => return (None, Block::Types),
            (_, Some("extend"), true) => {
                self.extendees.push(rest());
                return (None, Block::Extend);
            }
            (_, _, true) | (Block::Extend, ..) => {
                // A group or an extension, whose name comes before the equals sign.
                let equals = tokens.iter().position(|it| it.text == b"=");
                return (equals.and_then(|at| word(at.checked_sub(1)?)), Block::Types);
            }
            _ => {}
        }
        (None, Block::Opaque)
    }
}

/// Reads the tokens up to the next `;`, `{` or `}`, and gives that byte. A field's options are left
/// out. `None` at the end of the file.
fn read_statement<'s>(lexer: &mut Lexer<'s>, tokens: &mut Vec<Token<'s>>) -> Option<u8> {
    tokens.clear();
    // The brackets and braces that are open inside a field's options.
    let mut depth = 0_usize;
    loop {
        let token = lexer.next();
        match (token.text, depth) {
            _ if token.kind == Kind::End => return None,
            // A semicolon also ends options whose closing bracket is missing.
            (&[end @ (b';' | b'{' | b'}')], 0) | (&[end @ b';'], 1) => return Some(end),
            (b"[", _) | (b"{", _) => depth += 1,
            (b"]" | b"}", 1..) => depth -= 1,
            (_, 0) => tokens.push(token),
            _ => {}
        }
    }
}
