//! Turns a grid into groups that a kernel allows.

use super::Extent;

/// Large enough to fill a GPU's multiprocessors, and small enough to leave several groups on each.
const USUAL_GROUPS: [[usize; 3]; 3] = [[256, 1, 1], [32, 8, 1], [16, 4, 4]];

/// The size of a launch, in the eight words that `Launch.java` writes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub extent: Extent,
    /// From 1 to 3. The sides beyond them are 1.
    pub dimensions: usize,
    pub sides: [usize; 3],
    /// The sides of a group. They are zeros if Ferrule is to choose them from the kernel's limits.
    pub group: [usize; 3],
}

/// What one kernel allows on its device.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    /// The most work items in one group.
    pub group_size: usize,
    pub group_sides: [usize; 3],
    pub required_group: Option<[usize; 3]>,
    /// The most groups along each side of the grid.
    pub groups: [usize; 3],
    /// Bytes of local memory that a launch may add to what the kernel declares.
    pub local_memory: usize,
    /// The most bytes that one array in constant memory can have.
    pub constant_memory: usize,
    /// Whether local memory is sized once for the launch, as in CUDA, rather than for each parameter.
    pub local_is_dynamic: bool,
}

/// A grid as the driver takes it: the number of groups along each side, and the size of one group.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct Geometry {
    pub dimensions: usize,
    pub groups: [usize; 3],
    pub group: [usize; 3],
}

/// One kernel's limits, with the groups that it gets when none are asked for.
pub(crate) struct Planner {
    limits: Limits,
    /// The default group for grids of one, two and three dimensions.
    usual: [[usize; 3]; 3],
}

impl Planner {
    pub fn new(limits: Limits) -> Self {
        let usual = [1, 2, 3].map(|dimensions| choose_group(dimensions, &limits, |_, most| most));
        Self { limits, usual }
    }

    /// Returns `None` for an empty grid.
    #[inline]
    pub fn geometry(&self, grid: &Grid) -> Result<Option<Geometry>, String> {
        let limits = &self.limits;
        let given = (grid.group[0] != 0).then_some(grid.group);
        if let Some(group) = given {
            check_group(grid, group, limits)?;
        }
        if grid.sides.contains(&0) {
            return Ok(None);
        }
        let group = match (given, grid.extent) {
            (Some(group), _) => group,
            (None, Extent::Exactly) => dividing_group(grid, limits),
            (None, _) => self.usual[grid.dimensions - 1],
        };
        let mut groups = grid.sides;
        for axis in 0..3 {
            if grid.extent != Extent::Groups && group[axis] > 1 {
                groups[axis] = grid.sides[axis].div_ceil(group[axis]);
                if grid.extent == Extent::Exactly && !grid.sides[axis].is_multiple_of(group[axis]) {
                    return Err(uneven(grid, group));
                }
            }
            if groups[axis] > limits.groups[axis] {
                return Err(too_many(groups[axis], axis, limits));
            }
        }
        let dimensions = if limits.required_group.is_some() { 3 } else { grid.dimensions };
        Ok(Some(Geometry { dimensions, groups, group }))
    }
}

#[inline(never)]
fn check_group(grid: &Grid, group: [usize; 3], limits: &Limits) -> Result<(), String> {
    let size = group[0].saturating_mul(group[1]).saturating_mul(group[2]);
    let allowed = match limits.required_group {
        Some(required) if required != group => format!("requires {}", spell(required, grid)),
        _ if size == 0 || size > limits.group_size => format!("allows at most {} work items in one", limits.group_size),
        _ if (0..3).any(|axis| group[axis] > limits.group_sides[axis]) => {
            format!("allows sides of at most {}", spell(limits.group_sides, grid))
        }
        _ => return Ok(()),
    };
    Err(format!("the grid asks for groups of {}, but this kernel {allowed}.", spell(group, grid)))
}

#[inline(never)]
fn dividing_group(grid: &Grid, limits: &Limits) -> [usize; 3] {
    choose_group(grid.dimensions, limits, |axis, most| {
        let side = grid.sides[axis];
        (1..=most.min(side)).rev().find(|size| side.is_multiple_of(*size)).unwrap_or(1)
    })
}

/// `side` picks the side along an axis, given the most that it may be.
fn choose_group(dimensions: usize, limits: &Limits, side: impl Fn(usize, usize) -> usize) -> [usize; 3] {
    let mut group = [1; 3];
    let mut room = limits.group_size.max(1);
    for axis in 0..dimensions {
        group[axis] = side(axis, USUAL_GROUPS[dimensions - 1][axis].min(limits.group_sides[axis]).min(room).max(1));
        room /= group[axis];
    }
    limits.required_group.unwrap_or(group)
}

#[cold]
fn uneven(grid: &Grid, group: [usize; 3]) -> String {
    let (group, sides) = (spell(group, grid), spell(grid.sides, grid));
    format!("groups of {group} do not divide a grid of exactly {sides}. Grid.covering rounds up.")
}

#[cold]
fn too_many(count: usize, axis: usize, limits: &Limits) -> String {
    let (name, most) = (["x", "y", "z"][axis], limits.groups[axis]);
    format!("the grid has {count} groups along {name}, but the device allows {most}.")
}

#[cold]
fn spell(sides: [usize; 3], grid: &Grid) -> String {
    let shown = sides.iter().rposition(|side| *side != 1).map_or(0, |last| last + 1).max(grid.dimensions);
    sides[..shown].iter().map(ToString::to_string).collect::<Vec<_>>().join(" x ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(group_size: usize) -> Limits {
        let (group_sides, groups) = ([1024, 1024, 64], [1 << 31, 65_535, 65_535]);
        Limits {
            group_size,
            group_sides,
            required_group: None,
            groups,
            local_memory: 0,
            constant_memory: 0,
            local_is_dynamic: true,
        }
    }

    #[test]
    fn chosen_groups_are_allowed_and_cover_the_grid() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..5000 {
            let (dimensions, limits) = (random.usize(1..=3), limits(random.usize(1..=1024)));
            let sides = std::array::from_fn(|axis| if axis < dimensions { random.usize(1..3000) } else { 1 });
            let extent = if random.bool() { Extent::Covering } else { Extent::Exactly };
            let Geometry { groups, group, .. } = Planner::new(limits.clone())
                .geometry(&Grid { extent, dimensions, sides, group: [0; 3] })
                .unwrap()
                .unwrap();
            assert!(group.iter().product::<usize>() <= limits.group_size);
            for axis in 0..3 {
                let spare = groups[axis] * group[axis] - sides[axis];
                assert!(spare < group[axis] && (spare == 0 || extent == Extent::Covering));
            }
        }
    }

    #[test]
    fn too_many_groups_are_refused_with_both_numbers() {
        let grid = Grid { extent: Extent::Groups, dimensions: 2, sides: [1, 65_536, 1], group: [0; 3] };
        let problem = Planner::new(limits(256)).geometry(&grid).unwrap_err();
        assert_eq!(problem, "the grid has 65536 groups along y, but the device allows 65535.");
    }
}
