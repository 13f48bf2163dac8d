/** How records lie in a device's memory, and how they get there and back. */
@NullMarked
package org.ferrule.internal.layout;

import org.jspecify.annotations.NullMarked;
