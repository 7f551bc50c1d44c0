//! The most common functions, computed on whole arrays.
//!
//! A kernel is only a shortcut. It gives up on anything unusual, such as an overflow, and the function's own body then
//! runs a row at a time. So each rule and each error is written only there.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, Datum, Decimal128Array, Scalar, StringArray, StringBuilder};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::compute::kernels::{comparison, numeric};
use datafusion::arrow::compute::{CastOptions, DatePart, cast, cast_with_options, date_part};
use datafusion::arrow::datatypes::{Decimal128Type, Int64Type};
use lakeward_types::{DataType, Value};

use crate::limits::{MEMORY, VALUE_SIZE};
use crate::plan::ScalarExpr;
use crate::values::ValueExt;
use crate::values::arrays::arrow_type;
use crate::values::coerce::is_integral;

/// Computes a call from its arguments, or gives up. An argument that is constant has one row.
pub(super) type Kernel = fn(&Call) -> Option<ArrayRef>;

/// One call on a batch of rows.
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub expression: &'a ScalarExpr,
    pub arguments: Vec<ArrayRef>,
    pub rows: usize,
}

/// The kernel for a function of this name with these types, if there is one.
pub(super) fn kernel(name: &str, call: &ScalarExpr) -> Option<Kernel> {
    use DataType::{Date, Decimal, Double, String};
    let types = Vec::from_iter(call.arguments.iter().map(|argument| &argument.data_type));
    let second = call.arguments.get(1).and_then(ScalarExpr::as_constant);
    if call.arguments.iter().any(|argument| argument.as_constant().is_some_and(Value::is_null)) {
        return None;
    }
    Some(match (name, &types[..], &call.data_type) {
        ("+" | "-" | "*", [Decimal { .. }, Decimal { .. }], Decimal { .. }) => decimal_arithmetic,
        ("+" | "-" | "*" | "%", [left, right], result) if is_integral(result) && [*left, *right] == [result; 2] => {
            arithmetic
        }
        ("+" | "-" | "*", [Double, Double], Double) => arithmetic,
        ("cast", [from], Decimal { .. }) if is_integral(from) || matches!(from, Decimal { .. }) => to_decimal,
        ("cast", [from], to) if is_integral(from) && (is_integral(to) || *to == String) => arrow_cast,
        ("concat", [_, ..], String) if types.iter().all(|one| **one == String) => concat,
        ("left" | "right", [String, _], String) if second.is_some() => end_of_string,
        // Databricks refuses some uses of a backslash that Arrow accepts.
        ("like", [String, String], _) if second.is_some_and(|pattern| !pattern.text().contains('\\')) => like,
        ("year" | "month" | "day" | "dayofmonth", [Date], _) => part_of_date,
        _ => return None,
    })
}

impl Call<'_> {
    fn is_constant(&self, index: usize) -> bool {
        self.expression.arguments[index].as_constant().is_some()
    }

    fn datum(&self, index: usize) -> Box<dyn Datum> {
        let array = self.arguments[index].clone();
        if self.is_constant(index) { Box::new(Scalar::new(array)) } else { Box::new(array) }
    }

    /// What a row's number is multiplied by to find its value in an argument.
    fn stride(&self, index: usize) -> usize {
        usize::from(!self.is_constant(index))
    }

    /// The rows in which any argument is null.
    fn nulls(&self) -> Option<NullBuffer> {
        self.arguments.iter().fold(None, |so_far, argument| NullBuffer::union(so_far.as_ref(), argument.nulls()))
    }

    /// An array of the call's decimal type, unless a value is missing or too large.
    fn decimals(&self, value: impl Fn(usize) -> Option<i128>) -> Option<ArrayRef> {
        let DataType::Decimal { precision, .. } = self.expression.data_type else { return None };
        let (bound, mut fits) = (10_u128.pow(precision.into()), true);
        let values = Vec::from_iter((0..self.rows).map(|row| {
            let value = value(row).unwrap_or(i128::MAX);
            fits &= value.unsigned_abs() < bound;
            value
        }));
        let array =
            Decimal128Array::new(values.into(), self.nulls()).with_data_type(arrow_type(&self.expression.data_type));
        fits.then(|| Arc::new(array) as ArrayRef)
    }

    /// An array of strings, of which `write` adds each one that is not null.
    fn strings(
        &self,
        bytes: usize,
        mut write: impl FnMut(usize, &mut StringBuilder) -> Option<()>,
    ) -> Option<ArrayRef> {
        MEMORY.check(bytes).ok()?;
        let (nulls, mut builder) = (self.nulls(), StringBuilder::with_capacity(self.rows, bytes));
        for row in 0..self.rows {
            if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                builder.append_null()
            } else {
                write(row, &mut builder)?
            }
        }
        Some(Arc::new(builder.finish()))
    }
}

fn scale(data_type: &DataType) -> u8 {
    if let DataType::Decimal { scale, .. } = data_type { *scale } else { 0 }
}

/// A checked product. That of two 64-bit numbers needs no check, which is several times quicker.
fn product(left: i128, right: i128) -> Option<i128> {
    match (i64::try_from(left), i64::try_from(right)) {
        (Ok(left), Ok(right)) => Some(i128::from(left) * i128::from(right)),
        _ => left.checked_mul(right),
    }
}

/// The factor from one scale to another. There is none if the value would have to be rounded.
fn scale_factor(from: u8, to: &DataType) -> Option<i128> {
    Some(10_i128.pow(scale(to).checked_sub(from)?.into()))
}

fn arithmetic(call: &Call) -> Option<ArrayRef> {
    let operation = match call.name {
        "+" => numeric::add,
        "-" => numeric::sub,
        "*" => numeric::mul,
        _ => numeric::rem,
    };
    operation(&*call.datum(0), &*call.datum(1)).ok()
}

fn decimal_arithmetic(call: &Call) -> Option<ArrayRef> {
    let [left, right] = [0, 1].map(|index| call.arguments[index].as_primitive::<Decimal128Type>().values());
    let [left_scale, right_scale] = [0, 1].map(|index| scale(&call.expression.arguments[index].data_type));
    let (returns, [left_stride, right_stride]) = (&call.expression.data_type, [call.stride(0), call.stride(1)]);
    if call.name == "*" {
        scale_factor(left_scale + right_scale, returns).filter(|factor| *factor == 1)?;
        return call.decimals(|row| product(left[row * left_stride], right[row * right_stride]));
    }
    let sign = if call.name == "-" { -1 } else { 1 };
    let (left_factor, right_factor) = (scale_factor(left_scale, returns)?, sign * scale_factor(right_scale, returns)?);
    call.decimals(|row| {
        product(left[row * left_stride], left_factor)?.checked_add(product(right[row * right_stride], right_factor)?)
    })
}

/// Converts integers or decimals to a decimal type whose scale is at least theirs.
fn to_decimal(call: &Call) -> Option<ArrayRef> {
    let (from, to) = (&call.expression.arguments[0].data_type, &call.expression.data_type);
    let factor = scale_factor(scale(from), to)?;
    if let Some(decimals) = call.arguments[0].as_primitive_opt::<Decimal128Type>() {
        return call.decimals(|row| product(decimals.values()[row], factor));
    }
    let integers = cast(&call.arguments[0], &arrow_type(&DataType::BigInt)).ok()?;
    let integers = integers.as_primitive::<Int64Type>().values();
    call.decimals(|row| product(integers[row].into(), factor))
}

fn arrow_cast(call: &Call) -> Option<ArrayRef> {
    let strict = CastOptions { safe: false, ..CastOptions::default() };
    cast_with_options(&call.arguments[0], &arrow_type(&call.expression.data_type), &strict).ok()
}

/// How many bytes the values of an array of strings take.
fn byte_count(strings: &StringArray) -> usize {
    (strings.value_offsets()[strings.len()] - strings.value_offsets()[0]) as usize
}

fn concat(call: &Call) -> Option<ArrayRef> {
    let parts = Vec::from_iter(
        call.arguments.iter().enumerate().map(|(index, array)| (array.as_string::<i32>(), call.stride(index))),
    );
    let bytes =
        parts.iter().map(|(strings, stride)| byte_count(strings) * if *stride == 0 { call.rows } else { 1 }).sum();
    let mut joined = String::new();
    call.strings(bytes, |row, builder| {
        joined.clear();
        parts.iter().for_each(|(strings, stride)| joined.push_str(strings.value(row * stride)));
        (joined.len() <= VALUE_SIZE.most).then(|| builder.append_value(&joined))
    })
}

fn end_of_string(call: &Call) -> Option<ArrayRef> {
    let (strings, is_left) = (call.arguments[0].as_string::<i32>(), call.name == "left");
    let count = usize::try_from(call.expression.arguments[1].as_constant()?.int()).ok().filter(|count| *count > 0)?;
    let is_ascii = strings.is_ascii();
    call.strings(byte_count(strings).min(call.rows.saturating_mul(count)), |row, builder| {
        let text = strings.value(row);
        builder.append_value(match (is_left, is_ascii) {
            (true, true) => &text[..count.min(text.len())],
            (false, true) => &text[text.len().saturating_sub(count)..],
            (true, false) => text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end]),
            (false, false) => text.char_indices().nth_back(count - 1).map_or(text, |(start, _)| &text[start..]),
        });
        Some(())
    })
}

fn like(call: &Call) -> Option<ArrayRef> {
    Some(Arc::new(comparison::like(&*call.datum(0), &*call.datum(1)).ok()?))
}

fn part_of_date(call: &Call) -> Option<ArrayRef> {
    let part = match call.name {
        "year" => DatePart::Year,
        "month" => DatePart::Month,
        _ => DatePart::Day,
    };
    date_part(&call.arguments[0], part).ok()
}
