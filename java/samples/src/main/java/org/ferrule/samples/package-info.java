/** Small programs that show the object API. */
@NullMarked
package org.ferrule.samples;

import org.jspecify.annotations.NullMarked;
