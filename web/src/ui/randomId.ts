// `randomUUID` needs HTTPS, which an intranet may lack.
export const randomId = () => crypto.getRandomValues(new Uint32Array(6)).join("-");
