//! Turns a grid into groups that a kernel allows.

use super::Extent;

/// Large enough to fill a GPU's multiprocessors, and small enough to leave several groups on each.
const USUAL_GROUPS: [[usize; 3]; 3] = [[256, 1, 1], [32, 8, 1], [16, 4, 4]];

/// The size of a launch, in the nine words that `Launch.java` writes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub extent: Extent,
    /// From 1 to 3. The sides beyond them are 1.
    pub dimensions: usize,
    pub sides: [usize; 3],
    /// The sides of a group. They are zeros if Ferrule is to choose them from the kernel's limits.
    pub group: [usize; 3],
    /// It is 1 if all groups must run at once, and else 0.
    pub cooperative: usize,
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
    /// The number of groups along each side must be a multiple of this.
    pub cluster: [usize; 3],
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
    pub is_cooperative: bool,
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
        let is_too_tall = |axis: usize| grid.sides[axis].div_ceil(group[axis]) > limits.groups[axis];
        let may_stretch = given.is_none() && grid.extent != Extent::Groups && limits.required_group.is_none();
        let group =
            if may_stretch && (0..3).any(is_too_tall) { stretched(grid, limits).unwrap_or(group) } else { group };
        let mut groups = grid.sides;
        for axis in 0..3 {
            if grid.extent != Extent::Groups && group[axis] > 1 {
                groups[axis] = grid.sides[axis].div_ceil(group[axis]);
                if grid.extent == Extent::Exactly && !grid.sides[axis].is_multiple_of(group[axis]) {
                    return Err(uneven(grid, group));
                }
            }
            if !groups[axis].is_multiple_of(limits.cluster[axis]) {
                if grid.extent != Extent::Covering {
                    return Err(split_cluster(groups[axis], axis, limits));
                }
                groups[axis] = groups[axis].next_multiple_of(limits.cluster[axis]);
            }
            if groups[axis] > limits.groups[axis] {
                return Err(too_many(groups[axis], axis, limits));
            }
        }
        let dimensions = if limits.required_group.is_some() { 3 } else { grid.dimensions };
        Ok(Some(Geometry { dimensions, groups, group, is_cooperative: grid.cooperative != 0 }))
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
        (1..=most.min(side)).rev().find(|size| side.is_multiple_of(size * limits.cluster[axis])).unwrap_or(1)
    })
}

/// A group that is long enough along each axis to keep the number of groups within the device's limit, if there is one.
#[cold]
fn stretched(grid: &Grid, limits: &Limits) -> Option<[usize; 3]> {
    let (mut group, mut room) = ([1; 3], limits.group_size);
    for axis in (0..3).rev() {
        let (side, most) = (grid.sides[axis], limits.group_sides[axis].min(room));
        let least = side.div_ceil(limits.groups[axis]);
        let fits = |size: &usize| grid.extent != Extent::Exactly || side.is_multiple_of(*size);
        // Neighbours along x should share a group, so that axis gets what the others have left.
        let wanted = if axis == 0 { side.min(USUAL_GROUPS[1][0]).min(most) } else { 0 };
        group[axis] = (least..=wanted).rev().chain(least..=most).find(fits)?;
        room /= group[axis];
    }
    Some(group)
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
fn split_cluster(count: usize, axis: usize, limits: &Limits) -> String {
    let (name, size) = (["x", "y", "z"][axis], limits.cluster[axis]);
    format!(
        "the grid has {count} groups along {name}, but this kernel's clusters have {size}. Grid.covering rounds up."
    )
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
            cluster: [1; 3],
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
                .geometry(&Grid { extent, dimensions, sides, group: [0; 3], cooperative: 0 })
                .unwrap()
                .unwrap();
            assert!(group.iter().product::<usize>() <= limits.group_size);
            for axis in 0..3 {
                let spare = groups[axis] * group[axis] - sides[axis];
                assert!(spare < group[axis] && (spare == 0 || extent == Extent::Covering));
            }
        }
    }

    fn grid(extent: Extent, sides: [usize; 3]) -> Grid {
        Grid { extent, dimensions: 2, sides, group: [0; 3], cooperative: 0 }
    }

    #[test]
    fn a_tall_grid_gets_tall_groups() {
        let plan =
            |extent, sides| Planner::new(limits(1024)).geometry(&grid(extent, sides)).map(|it| it.unwrap().group);
        assert_eq!(plan(Extent::Covering, [1, 3_000_000, 1]), Ok([1, 46, 1]));
        assert_eq!(plan(Extent::Exactly, [100, 3_000_000, 1]), Ok([20, 48, 1]));
        assert!(plan(Extent::Covering, [1, 70_000_000, 1]).unwrap_err().contains("groups along y"));
    }

    #[test]
    fn a_grid_has_whole_clusters() {
        let planner = Planner::new(Limits { cluster: [2, 1, 1], ..limits(256) });
        let plan = |extent, x| planner.geometry(&grid(extent, [x, 1, 1])).map(|it| it.unwrap().groups[0]);
        assert_eq!((plan(Extent::Covering, 70), plan(Extent::Exactly, 30)), (Ok(4), Ok(2)));
        assert!(plan(Extent::Groups, 3).unwrap_err().contains("clusters have 2"));
    }

    #[test]
    fn too_many_groups_are_refused_with_both_numbers() {
        let grid = grid(Extent::Groups, [1, 65_536, 1]);
        let problem = Planner::new(limits(256)).geometry(&grid).unwrap_err();
        assert_eq!(problem, "the grid has 65536 groups along y, but the device allows 65535.");
    }
}
