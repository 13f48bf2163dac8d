/** Ferrule's exceptions, all unchecked. It depends on no other package of Ferrule. */
@NullMarked
package org.ferrule.error;

import org.jspecify.annotations.NullMarked;
