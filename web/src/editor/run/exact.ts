import { createContext } from "react";

/** True where the values are what a step sends, which must not be shown rounded. */
export const Exact = createContext(false);
