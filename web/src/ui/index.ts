import "./ui.css";

export { Button, CopyButton, FilePicker, IconButton } from "./buttons";
export { DeleteButton } from "./DeleteButton";
export { confirm, Dialog } from "./Dialog";
export { FormDialog, listOf, textOf } from "./FormDialog";
export { Field, Switch } from "./fields";
export { Card, Page, Section, Tabs, useTitle } from "./layout";
export { Markdown } from "./Markdown";
export { Menu, MenuItem } from "./Menu";
export { Badge, Empty, ErrorNotice, Loaded, Notice, Spinner, type Tone } from "./states";
export { toast } from "./toast";
