/** What the tests of all projects share. */
@NullMarked
package org.ferrule.testing;

import org.jspecify.annotations.NullMarked;
