//! buf's breaking-change rules, and the categories that each belongs to.

/// A rule, under buf's name for it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Rule {
    pub(super) name: &'static str,
    /// The rule's categories in buf.yaml's version 2, as a set of the bits below.
    categories: u8,
}

const FILE: u8 = 1;
const PACKAGE: u8 = 2;
const CSR: u8 = 4;
const WIRE_JSON: u8 = 8;
const WIRE: u8 = 16;

macro_rules! rules {
    ($($($category:ident)|+ => { $($name:ident)+ })+) => {
        $(rules!(@constants ($($category)|+) $($name)+);)+
        const ALL: &[Rule] = &[$($($name),+),+];
    };
    (@constants $categories:tt $($name:ident)+) => {
        $(#[allow(unused_parens)]
        pub(super) const $name: Rule = Rule { name: stringify!($name), categories: $categories };)+
    };
}

rules! {
    FILE => { EXTENSION_NO_DELETE SERVICE_NO_DELETE }
    FILE | CSR => { ENUM_NO_DELETE FILE_NO_DELETE MESSAGE_NO_DELETE }
    PACKAGE => {
        PACKAGE_ENUM_NO_DELETE PACKAGE_EXTENSION_NO_DELETE PACKAGE_MESSAGE_NO_DELETE
        PACKAGE_NO_DELETE PACKAGE_SERVICE_NO_DELETE
    }
    FILE | PACKAGE => {
        ENUM_SAME_TYPE FIELD_SAME_CARDINALITY FIELD_SAME_CPP_STRING_TYPE
        FIELD_SAME_JAVA_UTF8_VALIDATION FIELD_SAME_JSTYPE FIELD_SAME_UTF8_VALIDATION
        FILE_SAME_CC_ENABLE_ARENAS FILE_SAME_CC_GENERIC_SERVICES FILE_SAME_CSHARP_NAMESPACE
        FILE_SAME_GO_PACKAGE FILE_SAME_JAVA_GENERIC_SERVICES FILE_SAME_JAVA_MULTIPLE_FILES
        FILE_SAME_JAVA_OUTER_CLASSNAME FILE_SAME_JAVA_PACKAGE FILE_SAME_OBJC_CLASS_PREFIX
        FILE_SAME_OPTIMIZE_FOR FILE_SAME_PHP_CLASS_PREFIX FILE_SAME_PHP_METADATA_NAMESPACE
        FILE_SAME_PHP_NAMESPACE FILE_SAME_PY_GENERIC_SERVICES FILE_SAME_RUBY_PACKAGE
        FILE_SAME_SWIFT_PREFIX RPC_NO_DELETE
    }
    FILE | PACKAGE | CSR => {
        ENUM_VALUE_NO_DELETE EXTENSION_MESSAGE_NO_DELETE FIELD_NO_DELETE FIELD_SAME_TYPE
        FILE_SAME_SYNTAX MESSAGE_NO_REMOVE_STANDARD_DESCRIPTOR_ACCESSOR ONEOF_NO_DELETE
    }
    FILE | PACKAGE | CSR | WIRE_JSON => {
        ENUM_SAME_JSON_FORMAT ENUM_VALUE_SAME_NAME FIELD_SAME_JSON_NAME FIELD_SAME_NAME
        MESSAGE_SAME_JSON_FORMAT
    }
    FILE | PACKAGE | CSR | WIRE_JSON | WIRE => {
        FIELD_SAME_DEFAULT FIELD_SAME_ONEOF FILE_SAME_PACKAGE MESSAGE_SAME_REQUIRED_FIELDS
        RESERVED_ENUM_NO_DELETE RESERVED_MESSAGE_NO_DELETE RPC_SAME_CLIENT_STREAMING
        RPC_SAME_IDEMPOTENCY_LEVEL RPC_SAME_REQUEST_TYPE RPC_SAME_RESPONSE_TYPE
        RPC_SAME_SERVER_STREAMING
    }
    CSR | WIRE_JSON => {
        ENUM_VALUE_NO_DELETE_UNLESS_NAME_RESERVED FIELD_NO_DELETE_UNLESS_NAME_RESERVED
        FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY FIELD_WIRE_JSON_COMPATIBLE_TYPE
    }
    CSR | WIRE_JSON | WIRE => {
        ENUM_VALUE_NO_DELETE_UNLESS_NUMBER_RESERVED FIELD_NO_DELETE_UNLESS_NUMBER_RESERVED
    }
    WIRE => { FIELD_WIRE_COMPATIBLE_CARDINALITY FIELD_WIRE_COMPATIBLE_TYPE }
}

/// The `version` of a buf.yaml, on which the members of each category depend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(all(feature = "compile", feature = "yaml")), allow(dead_code))]
pub(crate) enum ConfigVersion {
    V1Beta1,
    V1,
    #[default]
    V2,
}

/// The strictest thing that a change breaks. Whatever breaks the wire breaks the others too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breaks {
    Code,
    Json,
    Wire,
}

impl Rule {
    /// What any change that this rule reports is sure to break.
    pub(super) fn breaks(self) -> Breaks {
        match self.categories {
            categories if categories & WIRE != 0 => Breaks::Wire,
            categories if categories & WIRE_JSON != 0 => Breaks::Json,
            _ => Breaks::Code,
        }
    }

    fn categories_in(self, version: ConfigVersion) -> u8 {
        use ConfigVersion::{V1Beta1, V2};
        match (version, self) {
            (V2, _) => self.categories,
            (_, EXTENSION_NO_DELETE | PACKAGE_EXTENSION_NO_DELETE | FIELD_SAME_DEFAULT) => 0,
            (V1Beta1, FILE_SAME_PACKAGE) => FILE,
            (V1Beta1, FIELD_SAME_CARDINALITY | FIELD_SAME_TYPE) => {
                FILE | PACKAGE | WIRE_JSON | WIRE
            }
            (V1Beta1, FIELD_WIRE_COMPATIBLE_TYPE | FIELD_WIRE_JSON_COMPATIBLE_TYPE) => 0,
            _ => self.categories & !CSR,
        }
    }
}

/// The rules that `name` stands for: a category's members, one rule, or a deprecated rule's
/// replacements. `None` if buf has no such name.
pub(super) fn named(name: &str, version: ConfigVersion) -> Option<Vec<Rule>> {
    let category = match name {
        "FILE" => FILE,
        "PACKAGE" => PACKAGE,
        "CSR" if version == ConfigVersion::V2 => CSR,
        "WIRE_JSON" => WIRE_JSON,
        "WIRE" => WIRE,
        "FIELD_SAME_CTYPE" => return Some(vec![FIELD_SAME_CPP_STRING_TYPE]),
        "FILE_SAME_JAVA_STRING_CHECK_UTF8" => return Some(vec![FIELD_SAME_JAVA_UTF8_VALIDATION]),
        "FIELD_SAME_LABEL" => {
            return Some(vec![
                FIELD_SAME_CARDINALITY,
                FIELD_WIRE_COMPATIBLE_CARDINALITY,
                FIELD_WIRE_JSON_COMPATIBLE_CARDINALITY,
            ]);
        }
        "FILE_SAME_PHP_GENERIC_SERVICES" | "MESSAGE_SAME_MESSAGE_SET_WIRE_FORMAT" => {
            return Some(Vec::new());
        }
        _ => return ALL.iter().find(|rule| rule.name == name).map(|&rule| vec![rule]),
    };
    Some(ALL.iter().copied().filter(|rule| rule.categories_in(version) & category != 0).collect())
}
