//! Java's `of` on the wrappers.

macro_rules! wrappers {
    ($($wrapper:ident: $value:ty;)*) => {$(
        impl super::$wrapper {
            /// The wrapper that holds `value`.
            pub fn of(value: $value) -> Self {
                #[allow(clippy::useless_conversion, reason = "strings and bytes convert")]
                Self { value: value.into(), ..Self::default() }
            }
        }
    )*};
}

wrappers! {
    BoolValue: bool;
    BytesValue: impl Into<Vec<u8>>;
    DoubleValue: f64;
    FloatValue: f32;
    Int32Value: i32;
    Int64Value: i64;
    StringValue: impl Into<String>;
    UInt32Value: u32;
    UInt64Value: u64;
}
