//! One line of a file, and its numbers.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use zkstreams::{Affine, ByteOrder, Field, Group, Order, PointCheck, U256};

use crate::Outcome;

#[derive(Deserialize)]
pub struct Vector {
    pub name: String,
    pub op: String,
    #[serde(flatten)]
    fields: serde_json::Map<String, serde_json::Value>,
}

impl Vector {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Outcome<T> {
        let value = self.fields.get(key).ok_or_else(|| format!("`{key}` is missing"))?;
        Ok(T::deserialize(value).map_err(|error| format!("`{key}`: {error}"))?)
    }

    pub fn order(&self, key: &str) -> Outcome<Order> {
        match self.get::<String>(key)?.as_str() {
            "natural" => Ok(Order::Natural),
            "bit-reversed" => Ok(Order::BitReversed),
            other => Err(format!("`{key}` is \"{other}\", but must be \"natural\" or \"bit-reversed\"").into()),
        }
    }

    pub fn element<F: Field>(&self, key: &str) -> Outcome<F> {
        Ok(F::from_bytes(&big_endian(&self.get::<String>(key)?, size_of::<F>())?, ByteOrder::Big)?)
    }

    /// The columns end to end, and how many there are.
    pub fn columns<F: Field>(&self, key: &str) -> Outcome<(Vec<F>, usize)> {
        let (bytes, count) = self.matrix(key, size_of::<F>())?;
        Ok((F::vec_from_bytes(&bytes, ByteOrder::Big)?, count))
    }

    /// The vectors end to end, and how many there are.
    pub fn scalars(&self) -> Outcome<(Vec<U256>, usize)> {
        let (bytes, count) = self.matrix("scalars", size_of::<U256>())?;
        Ok((bytes.as_chunks().0.iter().map(|&bytes| U256::from_bytes(bytes, ByteOrder::Big)).collect(), count))
    }

    /// Only checked for being reduced, since some vectors are about invalid points.
    pub fn points<G: Group>(&self, key: &str, coordinates: usize) -> Outcome<Vec<Affine<G>>> {
        let mut bytes = Vec::new();
        for point in self.get::<Vec<Option<Vec<String>>>>(key)? {
            let numbers = point.unwrap_or_else(|| vec!["0".into(); coordinates]);
            if numbers.len() != coordinates {
                return Err(format!("a point of `{key}` has {} numbers, not {coordinates}", numbers.len()).into());
            }
            for number in numbers {
                bytes.extend(big_endian(&number, size_of::<Affine<G>>() / coordinates)?);
            }
        }
        Ok(Affine::vec_from_bytes(&bytes, ByteOrder::Big, PointCheck::Reduced)?)
    }

    fn matrix(&self, key: &str, width: usize) -> Outcome<(Vec<u8>, usize)> {
        let lists: Vec<Vec<String>> = self.get(key)?;
        if lists.is_empty() || lists.iter().any(|list| list.len() != lists[0].len()) {
            return Err(format!("`{key}` needs one or more lists of one length").into());
        }
        let numbers = lists.iter().flatten().map(|number| big_endian(number, width)).collect::<Outcome<Vec<_>>>()?;
        Ok((numbers.concat(), lists.len()))
    }
}

fn big_endian(number: &str, width: usize) -> Outcome<Vec<u8>> {
    let digits = number.strip_prefix("0x").or_else(|| number.strip_prefix("0X")).unwrap_or(number);
    let significant = digits.trim_start_matches('0');
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) || significant.len() > 2 * width {
        return Err(format!("\"{number}\" is not a hexadecimal number of at most {width} bytes").into());
    }
    let padded = format!("{significant:0>0$}", 2 * width);
    (0..width).map(|i| Ok(u8::from_str_radix(&padded[2 * i..][..2], 16)?)).collect()
}
