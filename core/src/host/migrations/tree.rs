//! Editing MessagePack whose shape no type has any longer.

use rmpv::Value;

use super::MigrationError;

/// `rmpv` counts two for each level of nesting.
const MAX_DEPTH: usize = 64;

pub fn read_tree(mut bytes: &[u8]) -> Result<Value, MigrationError> {
    Ok(rmpv::decode::read_value_with_max_depth(&mut bytes, MAX_DEPTH)?)
}

pub fn write_tree(tree: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, tree).expect("writing into memory cannot fail");
    bytes
}

pub fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Map(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

/// The named fields of a struct. For reading, `value["name"]` gives nil where a field is missing.
pub trait Fields {
    fn field(&mut self, name: &'static str) -> Result<&mut Value, MigrationError>;

    fn list(&mut self, name: &'static str) -> Result<&mut Vec<Value>, MigrationError> {
        match self.field(name)? {
            Value::Array(items) => Ok(items),
            _ => Err(MigrationError::Field(name)),
        }
    }

    /// Adds the field, or replaces it.
    fn set(&mut self, name: &str, value: Value);

    /// Removes the field, and returns it unless it was missing or nil.
    fn take(&mut self, name: &str) -> Option<Value>;
}

impl Fields for Value {
    fn field(&mut self, name: &'static str) -> Result<&mut Value, MigrationError> {
        let Self::Map(fields) = self else { return Err(MigrationError::Field(name)) };
        let found = fields.iter_mut().find(|(key, _)| key.as_str() == Some(name));
        found.map(|(_, value)| value).ok_or(MigrationError::Field(name))
    }

    fn set(&mut self, name: &str, value: Value) {
        self.take(name);
        if let Self::Map(fields) = self {
            fields.push((name.into(), value));
        }
    }

    fn take(&mut self, name: &str) -> Option<Value> {
        let Self::Map(fields) = self else { return None };
        let place = fields.iter().position(|(key, _)| key.as_str() == Some(name))?;
        Some(fields.remove(place).1).filter(|value| !value.is_nil())
    }
}

/// The items of a list. Anything else has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
