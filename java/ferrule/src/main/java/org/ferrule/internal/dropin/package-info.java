/** What the drop-ins for JOCL and JCuda share. Ferrule itself uses none of it, and it is not API. */
@NullMarked
package org.ferrule.internal.dropin;

import org.jspecify.annotations.NullMarked;
